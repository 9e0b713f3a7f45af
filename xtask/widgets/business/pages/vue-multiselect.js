import { createApp, reactive, ref } from 'vue/dist/vue.esm-bundler.js';
import Multiselect from 'vue-multiselect';
import 'vue-multiselect/dist/vue-multiselect.css';
import { app, track } from '../../store.js';

const cities = ['Lisbon', 'Porto', 'Portland', 'San Diego', 'Santiago'];
const first = { stage: 'Qualified', products: ['Backup', 'Hosting'], city: null, keywords: ['renewal'] };

const template = `
  <div style="max-width: 480px; display: grid; gap: 8px">
    <label for="stage">Stage</label>
    <div id="stage-field">
      <multiselect id="stage" v-model="form.stage" :options="['Lead', 'Qualified', 'Proposal', 'Won']"
        :searchable="false" placeholder="Pick a stage" @update:model-value="on.stage" />
    </div>
    <label for="products">Products</label>
    <div id="products-field">
      <multiselect id="products" v-model="form.products" :options="['Backup', 'Email', 'Hosting', 'Support']" multiple
        :close-on-select="false" placeholder="Pick some" @update:model-value="on.products" />
    </div>
    <label for="city">City</label>
    <div id="city-field">
      <multiselect id="city" v-model="form.city" :options="found" :loading="loading" :internal-search="false"
        placeholder="Type to search" @search-change="search" @update:model-value="on.city" />
    </div>
    <label for="keywords">Keywords</label>
    <div id="keywords-field">
      <multiselect id="keywords" v-model="form.keywords" :options="['renewal', 'upsell']" multiple taggable
        placeholder="Search or add a tag" @tag="add" @update:model-value="on.keywords" />
    </div>
  </div>`;

function setup() {
  const [form, found, loading] = [reactive(structuredClone(first)), ref([]), ref(false)];
  const on = Object.fromEntries(Object.entries(first).map(([key, value]) => [key, track(key, value)]));
  let timer;
  function search(query) {
    clearTimeout(timer);
    loading.value = true;
    timer = setTimeout(() => {
      found.value = cities.filter(city => query && city.toLowerCase().includes(query.toLowerCase()));
      loading.value = false;
    }, 300);
  }
  function add(tag) {
    form.keywords = [...form.keywords, tag];
    on.keywords(form.keywords);
  }
  return { form, on, found, loading, search, add };
}

createApp({ template, setup, components: { Multiselect } }).mount(app);
