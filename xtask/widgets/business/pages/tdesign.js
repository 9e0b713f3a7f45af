import { createApp, reactive } from 'vue/dist/vue.esm-bundler.js';
import TDesign from 'tdesign-vue-next';
import english from 'tdesign-vue-next/es/locale/en_US.mjs';
import 'tdesign-vue-next/es/style/index.css';
import { app, store, track } from '../../store.js';

const option = (label, children) => ({ label, value: label.toLowerCase(), children });
const options = labels => labels.map(label => option(label));
const teams = [option('Engineering', options(['Platform', 'Mobile'])), option('Sales', options(['Retail', 'Export']))];
const offices = [option('Italy', options(['Milan', 'Rome'])), option('Poland', options(['Gdansk', 'Warsaw']))];
const commands = [
  { content: 'Print', value: 'print' },
  { content: 'Export', value: 'export', children: ['CSV', 'PDF'].map(value => ({ content: value, value })) },
];
const first = {
  contract: 'permanent', benefits: ['dental', 'gym'], team: 'platform', office: 'milan', start: '2025-04-14',
  shift: '09:00', workload: 80, holidays: 25, remote: false,
};

const template = `
  <t-config-provider :global-config="english">
    <t-form :data="form" label-width="120px" style="max-width: 560px" @submit="store('saved', true)">
      <t-form-item label="Contract">
        <t-select id="contract" v-model="form.contract" :options="options(['Permanent', 'Fixed term', 'Intern'])"
          @change="on.contract" />
      </t-form-item>
      <t-form-item label="Benefits">
        <t-select id="benefits" v-model="form.benefits" multiple
          :options="options(['Car', 'Dental', 'Gym', 'Pension'])" @change="on.benefits" />
      </t-form-item>
      <t-form-item label="Team">
        <t-tree-select id="team" v-model="form.team" :data="teams" @change="on.team" />
      </t-form-item>
      <t-form-item label="Office">
        <t-cascader id="office" v-model="form.office" :options="offices" @change="on.office" />
      </t-form-item>
      <t-form-item label="Start date">
        <t-date-picker id="start" v-model="form.start" @change="on.start" />
      </t-form-item>
      <t-form-item label="Shift begins">
        <t-time-picker id="shift" v-model="form.shift" format="HH:mm" @change="on.shift" />
      </t-form-item>
      <t-form-item label="Workload">
        <t-slider id="workload" v-model="form.workload" :step="5" @change="on.workload" />
      </t-form-item>
      <t-form-item label="Holidays">
        <t-input-number id="holidays" v-model="form.holidays" :min="20" :max="40" @change="on.holidays" />
      </t-form-item>
      <t-form-item label="Remote"><t-switch id="remote" v-model="form.remote" @change="on.remote" /></t-form-item>
      <t-space>
        <t-button type="submit">Save</t-button>
        <t-dropdown :options="commands" trigger="click" @click="item => store('command', item.value)">
          <t-button variant="outline">More</t-button>
        </t-dropdown>
      </t-space>
    </t-form>
  </t-config-provider>`;

const on = Object.fromEntries(Object.entries(first).map(([key, value]) => [key, track(key, value)]));
const setup = () => ({ form: reactive(structuredClone(first)), on, store, english, options, teams, offices, commands });
createApp({ template, setup }).use(TDesign).mount(app);
