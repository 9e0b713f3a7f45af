import AirDatepicker from 'air-datepicker';
import 'air-datepicker/air-datepicker.css';
import en from 'air-datepicker/locale/en';
import { app, track } from '../../store.js';

const locale = en.default ?? en;

function field(id, label, first, options, readonly = true) {
  const input = `<input id="${id}" size="28" autocomplete="off" ${readonly ? 'readonly' : ''}>`;
  app.insertAdjacentHTML('beforeend', `<p><label for="${id}">${label}</label><br>${input}</p>`);
  const dates = [first].flat().map(text => new Date(text.includes('T') ? text : `${text}T00:00`));
  const iso = date => date.toLocaleString('sv').replace(' ', 'T').slice(0, options.timepicker ? 16 : 10);
  const onSelect = ({ date }) => track(id, first)(Array.isArray(date) ? date.map(iso) : date ? iso(date) : null);
  new AirDatepicker(`#${id}`, { locale, selectedDates: dates, startDate: dates[0], onSelect, ...options });
}

field('invoice', 'Invoice date', '2024-05-15', { autoClose: true }, false);
field('birthday', 'Date of birth', '1990-07-21', { dateFormat: 'dd.MM.yyyy', autoClose: true });
field('stay', 'Stay', ['2024-08-05', '2024-08-09'], { range: true, multipleDatesSeparator: ' - ' });
field('meeting', 'Meeting', '2024-10-14T10:00', { timepicker: true, timeFormat: 'HH:mm', minutesStep: 5 });
