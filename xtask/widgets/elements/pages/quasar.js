import * as Q from 'quasar';
import 'quasar/dist/quasar.prod.css';
import iconSet from 'quasar/icon-set/svg-material-icons.js';
import { createApp, h, reactive, ref, withDirectives } from 'vue';
import { app, store, track } from '../../store.js';

const first = {
  city: 'Dublin', skills: ['Go', 'SQL'], hired: '15/01/2024', review: '2024/03/18', load: 40, score: 2,
  contract: 'Permanent', remote: false, name: '',
};
const state = reactive({ ...first });
const plain = (key, value) => {
  if (key === 'hired') return value.split('/').reverse().join('-');
  if (key === 'review') return value && value.replaceAll('/', '-');
  return Array.isArray(value) ? value.toSorted() : value;
};
const model = key => ({
  modelValue: state[key],
  'onUpdate:modelValue': value => {
    state[key] = value;
    track(key, plain(key, first[key]))(plain(key, value));
  },
});

const cities = ['Amsterdam', 'Dublin', 'Porto', 'Portsmouth', 'Vienna', 'Zagreb'];
const found = ref([]);
const onFilter = (query, update) => setTimeout(() => update(() => {
  found.value = cities.filter(name => name.toLowerCase().includes(query.toLowerCase()));
}), 300);

const open = ref(false);
function onSubmit() {
  store('added', true);
  open.value = false;
}

const closing = node => withDirectives(node, [[Q.ClosePopup]]);
const calendar = () => h(Q.QPopupProxy, () => h(Q.QDate, model('review'), () => (
  closing(h(Q.QBtn, { label: 'Close', flat: true }))
)));
const command = name => closing(
  h(Q.QItem, { clickable: true, onClick: () => store('command', name) }, () => h(Q.QItemSection, () => name)),
);
const menu = () => h(Q.QMenu, () => h(Q.QList, () => [
  command('Archive'),
  h(Q.QItem, { clickable: true }, () => [
    h(Q.QItemSection, () => 'Move to'),
    h(Q.QMenu, { anchor: 'top end', self: 'top start' }, () => h(Q.QList, () => ['Active', 'Alumni'].map(command))),
  ]),
]));
const form = () => h(Q.QForm, { class: 'q-pa-md', style: 'width: 360px', onSubmit }, () => [
  h(Q.QInput, { ...model('name'), label: 'Full name', rules: [value => !!value || 'Required'] }),
  h(Q.QSelect, { ...model('contract'), label: 'Contract', options: ['Permanent', 'Fixed term', 'Intern'] }),
  h(Q.QToggle, { ...model('remote'), label: 'Remote' }),
  h(Q.QBtn, { type: 'submit', label: 'Add' }),
]);

const render = () => h('div', { class: 'q-pa-md q-gutter-sm', style: 'width: 420px' }, [
  h(Q.QSelect, { ...model('city'), label: 'City', options: found.value, useInput: true, onFilter }),
  h(Q.QSelect, {
    ...model('skills'), label: 'Skills', options: ['Go', 'Java', 'Rust', 'SQL'], multiple: true, useChips: true,
  }),
  h(Q.QInput, { ...model('hired'), label: 'Hired', mask: '##/##/####', hint: 'DD/MM/YYYY' }),
  h(Q.QInput, { modelValue: state.review, label: 'Next review', readonly: true }, calendar),
  h('div', ['Workload', h(Q.QSlider, { ...model('load'), step: 5, label: true, 'aria-label': 'Workload' })]),
  h('div', ['Score ', h(Q.QRating, { ...model('score'), size: '2em', iconAriaLabel: 'Star', 'aria-label': 'Score' })]),
  h(Q.QBtn, { label: 'Actions' }, menu),
  h(Q.QBtn, { label: 'New employee', onClick: () => (open.value = true) }),
  h(Q.QDialog, { modelValue: open.value, 'onUpdate:modelValue': value => (open.value = value) }, () => (
    h(Q.QCard, form)
  )),
]);

createApp({ render }).use(Q.Quasar, { iconSet }).mount(app);
