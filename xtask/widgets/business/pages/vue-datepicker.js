import { createApp, reactive } from 'vue/dist/vue.esm-bundler.js';
import DatePicker from '@vuepic/vue-datepicker';
import '@vuepic/vue-datepicker/dist/main.css';
import { app, track } from '../../store.js';

const first = {
  invoice: '2025-02-12', birthday: '1990-06-15', stay: ['2025-07-07', '2025-07-11'], meeting: '2025-05-06T10:00',
  pickup: '08:30', expiry: '2025-09-30',
};

const template = `
  <div style="max-width: 360px; display: grid; gap: 8px">
    <label for="dp-input-invoice">Invoice date</label>
    <date-picker uid="invoice" v-model="form.invoice" model-type="yyyy-MM-dd" :enable-time-picker="false"
      @update:model-value="on.invoice" />
    <label for="dp-input-birthday">Birthday</label>
    <date-picker uid="birthday" v-model="form.birthday" model-type="yyyy-MM-dd" format="dd.MM.yyyy" text-input
      :enable-time-picker="false" @update:model-value="on.birthday" />
    <label for="dp-input-stay">Stay</label>
    <date-picker uid="stay" v-model="form.stay" model-type="yyyy-MM-dd" range multi-calendars
      :enable-time-picker="false" @update:model-value="on.stay" />
    <label for="dp-input-meeting">Meeting</label>
    <date-picker uid="meeting" v-model="form.meeting" model-type="yyyy-MM-dd'T'HH:mm" format="MM/dd/yyyy HH:mm"
      text-input @update:model-value="on.meeting" />
    <label for="dp-input-pickup">Pickup time</label>
    <date-picker uid="pickup" v-model="form.pickup" model-type="HH:mm" time-picker @update:model-value="on.pickup" />
    <label for="dp-input-expiry">Expiry</label>
    <date-picker uid="expiry" v-model="form.expiry" model-type="yyyy-MM-dd" format="d MMM yyyy" auto-apply
      :enable-time-picker="false" @update:model-value="on.expiry" />
  </div>`;

const on = Object.fromEntries(Object.entries(first).map(([key, value]) => [key, track(key, value)]));
const setup = () => ({ form: reactive(structuredClone(first)), on });
createApp({ template, setup, components: { DatePicker } }).mount(app);
