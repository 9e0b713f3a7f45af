import { createApp, reactive, ref } from 'vue/dist/vue.esm-bundler.js';
import Antd from 'ant-design-vue';
import 'ant-design-vue/dist/reset.css';
import { app, store, track } from '../../store.js';

const option = (label, children) => ({ label, value: label.toLowerCase(), children });
const options = labels => labels.map(label => option(label));
const centres = Array.from({ length: 300 }, (_, i) => ({ value: `CC-${100 + i}` }));
const vendors = ['Acme Metals', 'Borealis Paper', 'Northwind Foods', 'Northwind Freight'];
const sites = [
  option('Canada', [option('Ontario', options(['Ottawa', 'Toronto'])), option('Quebec', options(['Laval']))]),
  option('Germany', [option('Bavaria', options(['Munich', 'Nuremberg']))]),
];
const first = {
  centre: 'CC-102', vendor: undefined, tags: ['capex', 'q1'], site: ['canada', 'ontario', 'ottawa'],
  delivery: '2025-03-10', term: ['2025-03-03', '2025-03-21'], score: 2, quantity: 1, rush: false, reason: 'damaged',
};

const template = `
  <a-form :label-col="{ span: 6 }" :model="form" name="order" style="max-width: 600px">
    <a-form-item label="Cost centre" name="centre">
      <a-select v-model:value="form.centre" :options="centres" @change="on.centre" />
    </a-form-item>
    <a-form-item label="Vendor" name="vendor">
      <a-select v-model:value="form.vendor" show-search :filter-option="false" :options="found"
        placeholder="Search vendors" :not-found-content="null" @search="search" @change="on.vendor" />
    </a-form-item>
    <a-form-item label="Tags" name="tags">
      <a-select v-model:value="form.tags" mode="tags" :options="['capex', 'opex', 'q1'].map(value => ({ value }))"
        @change="on.tags" />
    </a-form-item>
    <a-form-item label="Site" name="site">
      <a-cascader v-model:value="form.site" :options="sites" @change="on.site" />
    </a-form-item>
    <a-form-item label="Delivery" name="delivery">
      <a-date-picker v-model:value="form.delivery" format="DD/MM/YYYY" value-format="YYYY-MM-DD"
        @change="on.delivery" />
    </a-form-item>
    <a-form-item label="Term" name="term">
      <a-range-picker v-model:value="form.term" value-format="YYYY-MM-DD" @change="on.term" />
    </a-form-item>
    <a-form-item label="Score" name="score"><a-rate v-model:value="form.score" @change="on.score" /></a-form-item>
    <a-button @click="open = true">Return goods</a-button>
  </a-form>
  <a-modal v-model:open="open" title="Return goods" :footer="null">
    <a-form :model="form" name="return" layout="vertical" @finish="finish">
      <a-form-item label="Reason" name="reason">
        <a-select v-model:value="form.reason" :options="options(['Damaged', 'Late', 'Wrong item'])"
          @change="on.reason" />
      </a-form-item>
      <a-form-item label="Quantity" name="quantity">
        <a-input-number v-model:value="form.quantity" :min="1" :max="99" @change="on.quantity" />
      </a-form-item>
      <a-form-item label="Rush" name="rush"><a-switch v-model:checked="form.rush" @change="on.rush" /></a-form-item>
      <a-button type="primary" html-type="submit">Send</a-button>
    </a-form>
  </a-modal>`;

function setup() {
  const [found, open] = [ref([]), ref(false)];
  let timer;
  function search(query) {
    clearTimeout(timer);
    found.value = [];
    const matching = vendors.filter(name => name.toLowerCase().includes(query.toLowerCase()));
    timer = setTimeout(() => (found.value = options(matching)), 300);
  }
  function finish() {
    store('sent', true);
    open.value = false;
  }
  const on = Object.fromEntries(Object.entries(first).map(([key, value]) => [key, track(key, value)]));
  return { form: reactive(structuredClone(first)), on, centres, sites, options, found, search, open, finish };
}

createApp({ template, setup }).use(Antd).mount(app);
