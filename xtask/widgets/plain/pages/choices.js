import Choices from 'choices.js';
import 'choices.js/public/assets/styles/choices.css';
import { app, store, track } from '../../store.js';

const options = (labels, ...chosen) =>
  labels.map(label => `<option ${chosen.includes(label) ? 'selected' : ''}>${label}</option>`).join('');
const field = (id, label, control) =>
  `<div id="${id}-field"><label id="${id}-label" for="${id}">${label}</label>${control}</div><br>`;
const select = (id, label, inner, more = '') => field(id, label, `<select id="${id}" ${more}>${inner}</select>`);
const cities = `<optgroup label="France">${options(['Lyon', 'Marseille', 'Paris'], 'Paris')}</optgroup>
  <optgroup label="Spain">${options(['Barcelona', 'Madrid', 'Malaga'])}</optgroup>
  <optgroup label="United States">${options(['Boston', 'New York', 'Washington'])}</optgroup>`;

app.style.maxWidth = '480px';
app.innerHTML = `<form>
  ${select('city', 'City', cities)}
  ${select('priority', 'Priority', options(['Low', 'Normal', 'High'], 'Normal'))}
  ${select('toppings', 'Toppings', options(['Basil', 'Ham', 'Olives', 'Onion'], 'Basil', 'Ham'), 'multiple')}
  ${field('guests', 'Guests', '<input id="guests" value="ann@example.com">')}
  ${select('courier', 'Courier', '<option value="">Choose a courier</option>')}
  <button>Order</button></form>`;

function mount(id, settings) {
  const choices = new Choices(`#${id}`, { labelId: `${id}-label`, ...settings });
  const save = track(id, choices.getValue(true) ?? '');
  choices.passedElement.element.addEventListener('change', () => save(choices.getValue(true) ?? ''));
  return choices;
}

mount('city');
mount('priority', { searchEnabled: false, shouldSort: false });
mount('toppings', { removeItemButton: true });
mount('guests', { removeItemButton: true, duplicateItemsAllowed: false });
const courier = mount('courier');
const couriers = ['Bike Express', 'City Vans', 'Night Owl'].map((label, i) => ({ value: `c${i + 1}`, label }));
const load = () => new Promise(done => setTimeout(done, 300, couriers));
courier.passedElement.element.addEventListener('showDropdown', () => courier.setChoices(load), { once: true });

app.querySelector('form').addEventListener('submit', event => {
  event.preventDefault();
  store('submitted', true);
});
