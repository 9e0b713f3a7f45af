import noUiSlider from 'nouislider';
import 'nouislider/dist/nouislider.css';
import { app, track } from '../../store.js';

app.style.cssText = 'max-width: 520px; margin-left: 32px';

// `change` fires on release and on each key press, never while dragging.
function mount(id, label, names, settings, style = '') {
  app.insertAdjacentHTML('beforeend', `<p>${label}</p><div id="${id}" style="margin: 40px 0; ${style}"></div>`);
  const handleAttributes = names.map(name => ({ 'aria-label': name }));
  const slider = noUiSlider.create(document.getElementById(id), { handleAttributes, ...settings });
  const save = track(id, settings.start);
  slider.on('change', values => save(values.length > 1 ? values.map(Number) : Number(values[0])));
}

mount('volume', 'Volume', ['Volume'], { start: 30, step: 1, connect: 'lower', range: { min: 0, max: 100 } });
mount('price', 'Price', ['Minimum price', 'Maximum price'], {
  start: [200, 600],
  step: 10,
  connect: true,
  tooltips: true,
  range: { min: 0, max: 1000 },
});
mount('zoom', 'Zoom', ['Zoom'], { start: 1, step: 0.25, range: { min: 0.5, max: 4 } });
mount('budget', 'Budget', ['Budget'], { start: 100, range: { min: [0, 50], '50%': [1000, 500], max: 10000 } });
mount(
  'heat',
  'Temperature',
  ['Temperature'],
  { start: 19, step: 1, orientation: 'vertical', direction: 'rtl', range: { min: 10, max: 30 } },
  'height: 160px',
);
