import { createApp, reactive, ref } from 'vue/dist/vue.esm-bundler.js';
import Aura from '@primeuix/themes/aura';
import PrimeVue from 'primevue/config';
import {
  AutoComplete, Button, Column, DataTable, DatePicker, InputMask, InputNumber, InputText, MultiSelect, Select,
  ToggleSwitch,
} from 'primevue';
import { app, scene, store, track } from '../../store.js';

const iso = date => date && date.toLocaleDateString('sv');
const cities = ['Berlin', 'Istanbul', 'Lisbon', 'London', 'New York', 'Paris', 'Porto', 'Portland', 'Rome'];
const first = { cities: ['London', 'Rome'], origin: '', phone: '', alerts: true };
const field = (id, label, control) => `<p><label for="${id}">${label}</label><br>${control}</p>`;

const controls = [
  field('cities', 'Cities', `<MultiSelect id="city-picker" input-id="cities" v-model="form.cities" :options="cities"
    display="chip" filter placeholder="Select cities" @change="e => on.cities(e.value.toSorted())" />`),
  field('origin', 'Origin', `<AutoComplete input-id="origin" v-model="form.origin" :suggestions="found" force-selection
    @complete="search" @option-select="e => on.origin(e.value)" />`),
  field('stay', 'Stay', `<DatePicker input-id="stay" v-model="form.stay" selection-mode="range" :manual-input="false"
    show-icon @update:model-value="x => on.stay(x?.map(iso))" />`),
  field('phone', 'Phone', `<InputMask id="phone" v-model="form.phone" mask="(999) 999-9999"
    placeholder="(999) 999-9999" @update:model-value="on.phone" />`),
  field('alerts', 'Alerts', '<ToggleSwitch input-id="alerts" v-model="form.alerts" @update:model-value="on.alerts" />'),
].join('');

const invoice = `
  <form @submit.prevent="store('invoice', { ...bill, date: iso(bill.date) })">
    ${field('client', 'Client', '<InputText id="client" v-model="bill.client" />')}
    <p>
      <span id="terms-label">Terms</span><br>
      <Select v-model="bill.terms" aria-labelledby="terms-label" :options="['On receipt', 'Net 30', 'Net 60']" />
    </p>
    ${field('amount', 'Amount', `<InputNumber input-id="amount" v-model="bill.amount" mode="currency"
      currency="USD" />`)}
    ${field('date', 'Issued', '<DatePicker input-id="date" v-model="bill.date" date-format="dd.mm.yy" />')}
    <Button type="submit" label="Save" />
  </form>`;

const grid = `
  <DataTable :value="rows" edit-mode="cell" data-key="name" @cell-edit-complete="edited">
    <Column field="name" header="Name" />
    <Column field="title" header="Title">
      <template #editor="{ data }"><InputText v-model="data.title" autofocus fluid /></template>
    </Column>
    <Column field="status" header="Status">
      <template #editor="{ data }">
        <Select v-model="data.status" :options="['Active', 'On leave', 'Retired']" fluid />
      </template>
    </Column>
  </DataTable>`;

createApp({
  components: {
    AutoComplete, Button, Column, DataTable, DatePicker, InputMask, InputNumber, InputText, MultiSelect, Select,
    ToggleSwitch,
  },
  template: { invoice, grid }[scene] ?? controls,
  setup() {
    const on = Object.fromEntries(Object.entries(first).map(([key, value]) => [key, track(key, value)]));
    on.stay = track('stay', ['2024-05-06', '2024-05-10']);
    const form = reactive({ ...structuredClone(first), stay: [new Date(2024, 4, 6), new Date(2024, 4, 10)] });
    const bill = reactive({ client: '', terms: 'Net 30', amount: 100, date: new Date(2024, 4, 20) });
    const rows = reactive([
      { name: 'Ada', title: 'Analyst', status: 'Active' },
      { name: 'Grace', title: 'Admiral', status: 'On leave' },
      { name: 'Alan', title: 'Logician', status: 'Active' },
    ]);
    const found = ref([]);
    function search({ query }) {
      setTimeout(() => (found.value = cities.filter(x => x.toLowerCase().startsWith(query.toLowerCase()))), 300);
    }
    function edited({ data, field: key, newValue }) {
      if (data[key] === newValue) return;
      data[key] = newValue;
      store(`${data.name}.${key}`, newValue);
    }
    return { form, on, bill, rows, found, cities, iso, search, edited, store };
  },
}).use(PrimeVue, { theme: { preset: Aura } }).mount(app);
