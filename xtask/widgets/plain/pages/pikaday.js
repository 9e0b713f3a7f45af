import Pikaday from 'pikaday';
import 'pikaday/css/pikaday.css';
import { app, store, track } from '../../store.js';

const pad = number => String(number).padStart(2, '0');
const iso = date => `${date.getFullYear()}-${pad(date.getMonth() + 1)}-${pad(date.getDate())}`;
const dayFirst = {
  format: 'DD/MM/YYYY',
  toString: date => iso(date).split('-').reverse().join('/'),
  parse(text) {
    const [day, month, year] = text.split('/').map(Number);
    return new Date(year, month - 1, day);
  },
};

app.innerHTML = `
  <p><label>Due date <input id="due"></label>
  <p><label>Invoice date <input id="invoice"></label>
  <p><label>Delivery <input id="delivery" readonly></label>
  <p><label>Date of birth <input id="birth" readonly></label>
  <p><label>Renewal <input id="renewal" placeholder="DD/MM/YYYY"></label>
  <form>
    <p><label>Guest <input name="guest"></label>
    <p><label>Check-in <input id="checkin"></label> <label>Check-out <input id="checkout"></label>
    <p><button>Book</button>
  </form>
  <p>Appointment</p><div id="appointment"></div>`;

function mount(id, first, settings) {
  const save = track(id, first);
  return new Pikaday({
    field: document.getElementById(id),
    defaultDate: first && new Date(`${first}T00:00`),
    setDefaultDate: Boolean(first),
    onSelect: date => save(iso(date)),
    ...settings,
  });
}

mount('due', '2025-03-14');
mount('invoice', '2025-03-04', dayFirst);
mount('delivery', '2025-03-20', { ...dayFirst, firstDay: 1 });
mount('birth', '1990-06-15', { yearRange: [1940, 2020] });
mount('renewal', null, dayFirst);
mount('checkin', '2025-07-18', { ...dayFirst, numberOfMonths: 2 });
mount('checkout', '2025-07-21', { ...dayFirst, numberOfMonths: 2 });
const container = document.getElementById('appointment');
mount('appointment', '2025-09-16', { field: document.createElement('input'), bound: false, container });

app.querySelector('form').addEventListener('submit', event => {
  event.preventDefault();
  store('booked', event.target.guest.value);
});
