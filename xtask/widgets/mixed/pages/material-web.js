import '@material/web/all.js';
import { app, scene, store, track } from '../../store.js';

const options = (labels, chosen) => labels.map(label => `
  <md-select-option value="${label.toLowerCase()}" ${label === chosen ? 'selected' : ''}>
    <div slot="headline">${label}</div>
  </md-select-option>`).join('');
const item = label => `<md-menu-item data-command="${label}"><div slot="headline">${label}</div></md-menu-item>`;
const years = Array.from({ length: 80 }, (_, i) => String(2020 - i));
const get = id => document.getElementById(id);

function watch(id, first, read = control => control.value) {
  const changed = track(id, first);
  get(id).addEventListener('change', event => changed(read(event.target)));
}

if (scene === 'dialog') {
  app.innerHTML = `
    <md-filled-button id="invite">Invite</md-filled-button>
    <md-dialog id="dialog">
      <div slot="headline">Invite a member</div>
      <form id="form" slot="content" method="dialog" style="display: grid; gap: 16px">
        <md-outlined-text-field name="email" type="email" label="Email" required></md-outlined-text-field>
        <md-outlined-select name="role" label="Role">
          ${options(['Viewer', 'Editor', 'Admin'], 'Viewer')}
        </md-outlined-select>
        <label><md-checkbox name="welcome" aria-label="Send a welcome"></md-checkbox> Send a welcome</label>
      </form>
      <div slot="actions"><md-text-button form="form" value="send">Send</md-text-button></div>
    </md-dialog>`;
  get('invite').addEventListener('click', () => get('dialog').show());
  get('form').addEventListener('submit', () => store('member', Object.fromEntries(new FormData(get('form')))));
} else {
  app.innerHTML = `
    <div style="margin-bottom: 16px">
      <md-outlined-select id="year" label="Year of birth">${options(years, '2015')}</md-outlined-select>
    </div>
    <div style="margin-bottom: 16px">
      <md-filled-select id="fruit" label="Fruit">${options(['Apple', 'Banana', 'Pear'], 'Pear')}</md-filled-select>
    </div>
    <p><label>Wi-Fi <md-switch id="wifi" aria-label="Wi-Fi"></md-switch></label></p>
    <p>Price <md-slider id="price" range labeled step="10" max="500" value-start="100" value-end="400"
      aria-label-start="Lowest price" aria-label-end="Highest price"></md-slider></p>
    <p><md-outlined-text-field id="start" type="date" label="Start" value="2024-05-20"></md-outlined-text-field></p>
    <div style="position: relative">
      <md-filled-button id="file">File</md-filled-button>
      <md-menu id="menu" anchor="file" has-overflow>
        <md-sub-menu>
          <md-menu-item slot="item"><div slot="headline">New</div></md-menu-item>
          <md-menu slot="menu">${['Document', 'Spreadsheet', 'Drawing'].map(item).join('')}</md-menu>
        </md-sub-menu>
        ${['Open', 'Print'].map(item).join('')}
      </md-menu>
    </div>`;
  watch('year', '2015');
  watch('fruit', 'pear');
  watch('start', '2024-05-20');
  watch('wifi', false, control => control.selected);
  watch('price', [100, 400], control => [control.valueStart, control.valueEnd]);
  get('file').addEventListener('click', () => (get('menu').open = !get('menu').open));
  get('menu').addEventListener('close-menu', ({ detail: { initiator, reason } }) => {
    if (initiator.dataset.command && reason.key !== 'Escape') store('command', initiator.dataset.command);
  });
}
