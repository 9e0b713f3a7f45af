import { createApp, reactive } from 'vue/dist/vue.esm-bundler.js';
import naive from 'naive-ui';
import { app, store, track } from '../../store.js';

const node = (label, children) => ({ label, key: label.toLowerCase(), children });
const options = labels => labels.map(label => ({ label, value: label }));
const lists = {
  products: options(Array.from({ length: 2000 }, (_, i) => `Product ${i + 1}`)),
  plans: options(['Free', 'Team', 'Enterprise']),
  teams: [
    node('Engineering', [node('Platform', [node('Storage'), node('Network')]), node('Mobile')]),
    node('Sales', [node('Retail'), node('Partners')]),
  ],
  menu: [node('Rename'), node('Export', [node('Document', [node('PDF'), node('Word')]), node('Image')]), node('Share')],
};
const first = {
  product: 'Product 2', plan: 'Team', team: 'retail', holiday: '2024-05-20',
  meeting: '2024-05-20T10:00', quantity: 3, billing: 'Monthly',
};

createApp({
  template: `
    <n-form label-placement="left" label-width="120" style="max-width: 600px">
      <n-form-item label="Product">
        <n-select id="product" v-model:value="form.product" filterable :options="products" @update:value="on.product" />
      </n-form-item>
      <n-form-item label="Plan">
        <n-select id="plan" v-model:value="form.plan" :options="plans" @update:value="on.plan" />
      </n-form-item>
      <n-form-item label="Team">
        <n-tree-select id="team" v-model:value="form.team" :options="teams" @update:value="on.team" />
      </n-form-item>
      <n-form-item label="Holiday">
        <n-date-picker id="holiday" v-model:formatted-value="form.holiday" input-readonly format="MMM d, yyyy"
          value-format="yyyy-MM-dd" @update:formatted-value="on.holiday" />
      </n-form-item>
      <n-form-item label="Meeting">
        <n-date-picker id="meeting" v-model:formatted-value="form.meeting" type="datetime" format="yyyy-MM-dd HH:mm"
          value-format="yyyy-MM-dd'T'HH:mm" @update:formatted-value="on.meeting" />
      </n-form-item>
      <n-form-item label="Quantity">
        <n-input-number id="quantity" v-model:value="form.quantity" :min="1" :max="99" @update:value="on.quantity" />
      </n-form-item>
      <n-form-item label="Billing">
        <n-radio-group id="billing" v-model:value="form.billing" name="billing" @update:value="on.billing">
          <n-radio-button v-for="x in ['Monthly', 'Quarterly', 'Yearly']" :key="x" :value="x" :label="x" />
        </n-radio-group>
      </n-form-item>
      <n-dropdown trigger="click" :options="menu" @select="key => store('command', key)">
        <n-button>Actions</n-button>
      </n-dropdown>
    </n-form>`,
  setup() {
    const on = Object.fromEntries(Object.entries(first).map(([key, value]) => [key, track(key, value)]));
    return { form: reactive(structuredClone(first)), on, store, ...lists };
  },
}).use(naive).mount(app);
