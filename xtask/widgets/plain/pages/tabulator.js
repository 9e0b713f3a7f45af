import { TabulatorFull as Tabulator } from 'tabulator-tables';
import 'tabulator-tables/dist/css/tabulator.css';
import { app, store, track } from '../../store.js';

const teams = ['Design', 'Finance', 'Research', 'Sales', 'Support'];
const cities = ['Bergen', 'Berlin', 'Cairo', 'Lima', 'Osaka', 'Quito', 'Tunis'];
const names = ['Ada', 'Bruno', 'Chen', 'Dalia', 'Emil'];
const data = Array.from({ length: 600 }, (_, i) => ({
  id: i + 1,
  name: names[i] ?? `Employee ${i + 1}`,
  team: teams[i % 5],
  city: cities[i % 7],
  salary: 40000 + i * 50,
  start: `2024-05-${10 + (i % 19)}`,
}));

app.innerHTML = '<h2>Staff</h2><div id="staff"></div>';
const table = new Tabulator('#staff', {
  data,
  height: 420,
  layout: 'fitColumns',
  columns: [
    { title: 'Name', field: 'name', editor: 'input' },
    { title: 'Team', field: 'team', editor: 'list', editorParams: { values: teams } },
    {
      title: 'City',
      field: 'city',
      editor: 'list',
      editorParams: { values: cities, autocomplete: true, listOnEmpty: true },
    },
    { title: 'Salary', field: 'salary', editor: 'number', formatter: 'money', formatterParams: { symbol: '$' } },
    { title: 'Start', field: 'start', editor: 'date' },
    { title: 'Number', field: 'id', formatter: cell => `E-${1000 + cell.getValue()}` },
  ],
});
table.on('cellEdited', cell => {
  track(`${cell.getField()}${cell.getData().id}`, cell.getInitialValue())(cell.getValue());
});
table.on('cellClick', (_, cell) => cell.getField() === 'id' && store('opened', cell.getValue()));
