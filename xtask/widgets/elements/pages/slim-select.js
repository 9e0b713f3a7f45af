import SlimSelect from 'slim-select';
import 'slim-select/styles';
import { app, store, track } from '../../store.js';

app.innerHTML = '<form style="width: 360px"><button>Save</button></form>';
const form = app.firstChild;
form.onsubmit = event => {
  event.preventDefault();
  store('saved', true);
};

function field(id, label, options, first, { settings, events } = {}) {
  const multiple = Array.isArray(first);
  const row = document.createElement('div');
  row.id = `${id}-row`;
  row.style.marginBottom = '14px';
  row.innerHTML = `<label for="${id}">${label}</label><select id="${id}" aria-label="${label}"></select>`;
  form.lastChild.before(row);
  const select = Object.assign(row.lastChild, { multiple });
  for (const name of options) select.add(new Option(name, name, false, [first].flat().includes(name)));
  const afterChange = chosen => {
    const values = chosen.map(option => option.value).sort();
    track(id, first)(multiple ? values : values[0] ?? null);
  };
  new SlimSelect({ select, settings, events: { ...events, afterChange } });
}

const clients = ['Alder Bank', 'Birch Logistics', 'Birchwood Homes', 'Cedar Health'];
const search = query => new Promise((resolve, reject) => {
  if (query.length < 2) return reject('Type at least 2 characters');
  const found = clients.filter(name => name.toLowerCase().includes(query.toLowerCase()));
  setTimeout(() => resolve(found.map(text => ({ text, value: text }))), 300);
});

field('status', 'Status', ['Draft', 'Sent', 'Paid', 'Void'], 'Draft', { settings: { showSearch: false } });
field('store', 'Store', Array.from({ length: 300 }, (_, i) => `Store ${100 + i}`), 'Store 104');
field('teams', 'Teams', ['Design', 'Legal', 'Sales', 'Support'], ['Design', 'Sales']);
field('labels', 'Labels', ['annual', 'overdue'], ['annual'], { events: { addable: value => value } });
field('client', 'Client', ['Alder Bank'], 'Alder Bank', { events: { search } });
