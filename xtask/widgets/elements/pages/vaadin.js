import '@vaadin/checkbox';
import '@vaadin/combo-box';
import '@vaadin/date-picker';
import '@vaadin/multi-select-combo-box';
import '@vaadin/number-field';
import '@vaadin/select';
import '@vaadin/time-picker';
import { app, track } from '../../store.js';

app.style.cssText = 'display: grid; grid-template-columns: 320px 320px; gap: 16px; font-family: sans-serif';

function field(tag, key, props, read = element => element.value) {
  const element = Object.assign(document.createElement(`vaadin-${tag}`), props);
  const changed = track(key, read(props));
  element.addEventListener('change', () => changed(read(element)));
  app.append(element);
}

const products = Array.from({ length: 800 }, (_, i) => `Product ${1000 + i}`);
const people = ['Aria Bailey', 'Eleanor Price', 'Elias Novak', 'Mateo Ruiz'];
function dataProvider({ filter }, callback) {
  const found = people.filter(name => name.toLowerCase().includes(filter.toLowerCase()));
  setTimeout(() => callback(found, found.length), 300);
}
const orders = ['Newest first', 'Oldest first', 'Highest price'].map(label => ({ label, value: label }));
const roles = { label: 'Roles', items: ['Admin', 'Auditor', 'Billing', 'Editor'], selectedItems: ['Admin', 'Editor'] };

field('combo-box', 'product', { label: 'Product', items: products, value: 'Product 1002' });
field('combo-box', 'owner', { label: 'Owner', dataProvider, value: '' });
field('multi-select-combo-box', 'roles', roles, element => element.selectedItems.toSorted());
field('select', 'order', { label: 'Sort by', items: orders, value: 'Newest first' });
field('date-picker', 'start', { label: 'Start date', value: '2024-02-19' });
field('time-picker', 'alarm', { label: 'Reminder', value: '08:00', step: 1800 });
field('number-field', 'guests', { label: 'Guests', value: '2', min: 1, max: 20, stepButtonsVisible: true });
field('checkbox', 'terms', { label: 'Accept terms', checked: false }, element => element.checked);
