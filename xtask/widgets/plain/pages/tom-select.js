import TomSelect from 'tom-select';
import 'tom-select/dist/css/tom-select.default.css';
import { app, track } from '../../store.js';

const options = (labels, ...chosen) =>
  labels.map(label => `<option ${chosen.includes(label) ? 'selected' : ''}>${label}</option>`).join('');
const repositories = ['atlas-api', 'atlas-web', 'beacon', 'comet-cli', 'comet-docs', 'delta-sync'];
const accounts = Array.from({ length: 400 }, (_, i) => `Account ${1000 + i}`);

app.style.maxWidth = '480px';
app.innerHTML = `
  <p><label for="country">Country</label>
    <select id="country">${options(['Chile', 'Equatorial Guinea', 'Guinea', 'Norway', 'Peru'], 'Norway')}</select>
  <p><label for="skills">Skills</label>
    <select id="skills" multiple>${options(['Go', 'Java', 'JavaScript', 'Python', 'Rust'], 'Go', 'Python')}</select>
  <p><label for="tags">Tags</label><input id="tags" value="urgent,billing">
  <p><label for="repository">Repository</label><select id="repository" placeholder="Search repositories"></select>
  <p><label for="account">Account</label><select id="account">${options(accounts, 'Account 1002')}</select>`;

function mount(id, first, settings) {
  const save = track(id, first);
  return new TomSelect(`#${id}`, { ...settings, onChange: value => save(Array.isArray(value) ? [...value] : value) });
}

mount('country', 'Norway');
mount('skills', ['Go', 'Python'], { plugins: ['remove_button'] });
mount('tags', 'urgent,billing', { create: true, persist: false });
mount('account', 'Account 1002');
mount('repository', '', {
  valueField: 'name',
  labelField: 'name',
  searchField: 'name',
  load(query, done) {
    setTimeout(() => done(repositories.filter(name => name.includes(query)).map(name => ({ name }))), 300);
  },
});
