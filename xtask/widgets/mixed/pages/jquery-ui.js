import $ from 'jquery';
import 'jquery-ui/dist/themes/base/jquery-ui.css';
import { app, track } from '../../store.js';

// The library looks for the global, so it is loaded once that is set.
window.jQuery = $;
require('jquery-ui/dist/jquery-ui.js');

const languages = ['Clojure', 'Erlang', 'Haskell', 'Java', 'JavaScript', 'Python', 'Ruby', 'Scala', 'Scheme'];
const field = (id, label, rest = '') => `<p><label for="${id}">${label}</label> <input id="${id}" ${rest}></p>`;
app.innerHTML = `
  <p>
    <label for="speed">Speed</label>
    <select id="speed"><option>Slow</option><option selected>Medium</option><option>Fast</option></select>
  </p>
  ${field('language', 'Language')}
  ${field('departure', 'Departure', 'value="05/20/2024"')}
  ${field('birthday', 'Birthday', 'value="14 June 1990" readonly')}
  ${field('guests', 'Guests', 'value="2"')}
  <p>Brightness: <output id="shown">40</output></p>
  <div id="brightness" style="width: 400px"></div>`;

const [speed, language, guests] = [track('speed', 'Medium'), track('language', ''), track('guests', 2)];
const brightness = track('brightness', 40);
$('#speed').selectmenu({ change: (_, ui) => speed(ui.item.value) });
$('#language').autocomplete({
  minLength: 2,
  source: ({ term }, respond) => setTimeout(() => respond($.ui.autocomplete.filter(languages, term)), 300),
  select: (_, ui) => language(ui.item.value),
});
$('#guests').spinner({ min: 1, max: 20, change: () => guests($('#guests').spinner('value')) });
$('#brightness').slider({
  value: 40, step: 5, range: 'min',
  slide: (_, ui) => $('#shown').text(ui.value),
  stop: (_, ui) => brightness(ui.value),
});

function datepicker(id, first, options) {
  const [input, changed] = [$(`#${id}`), track(id, first)];
  input.datepicker(options).on('change', () => {
    changed($.datepicker.formatDate('yy-mm-dd', input.datepicker('getDate')));
  });
}
datepicker('departure', '2024-05-20', {});
datepicker('birthday', '1990-06-14', {
  dateFormat: 'd MM yy', changeMonth: true, changeYear: true, yearRange: '1940:2020',
});
