import { createApp, reactive, ref } from 'vue/dist/vue.esm-bundler.js';
import ElementPlus from 'element-plus';
import 'element-plus/dist/index.css';
import { app, scene, store, track } from '../../store.js';

const option = (label, children) => ({ label, value: label.toLowerCase(), children });
const people = ['Ada Lovelace', 'Alan Turing', 'Grace Hopper', 'Grace Murray', 'Linus Pauling', 'Marie Curie'];
const regions = [
  option('Europe', [option('France', [option('Paris'), option('Lyon')]), option('Spain', [option('Madrid')])]),
  option('Asia', [option('Japan', [option('Tokyo'), option('Osaka')]), option('India', [option('Pune')])]),
];
const first = {
  labels: ['Bug', 'Docs'], owner: '', region: ['europe', 'france', 'lyon'], priority: 'Normal',
  due: '2024-05-20', period: ['2024-05-06', '2024-05-17'], reminder: '09:00', budget: [20, 60],
};

const order = `
  <el-form label-width="120px" style="max-width: 600px">
    <el-form-item label="Labels">
      <el-select v-model="form.labels" multiple @change="on.labels">
        <el-option v-for="x in ['Bug', 'Docs', 'Feature', 'Security', 'Urgent']" :key="x" :value="x" />
      </el-select>
    </el-form-item>
    <el-form-item label="Owner">
      <el-select v-model="form.owner" filterable remote :remote-method="search" :loading="loading"
        placeholder="Search people" @change="on.owner">
        <el-option v-for="x in found" :key="x" :value="x" />
      </el-select>
    </el-form-item>
    <el-form-item label="Region">
      <el-cascader v-model="form.region" :options="regions" @change="on.region" />
    </el-form-item>
    <el-form-item label="Priority">
      <el-select v-model="form.priority" filterable @change="on.priority">
        <el-option v-for="x in ['Low', 'Normal', 'High']" :key="x" :value="x" />
      </el-select>
    </el-form-item>
    <el-form-item label="Due date">
      <el-date-picker v-model="form.due" format="DD/MM/YYYY" value-format="YYYY-MM-DD" @change="on.due" />
    </el-form-item>
    <el-form-item label="Period">
      <el-date-picker v-model="form.period" type="daterange" value-format="YYYY-MM-DD" range-separator="To"
        start-placeholder="Start date" end-placeholder="End date" @change="on.period" />
    </el-form-item>
    <el-form-item label="Reminder">
      <el-time-picker v-model="form.reminder" format="HH:mm" value-format="HH:mm" @change="on.reminder" />
    </el-form-item>
    <el-form-item label="Budget">
      <el-slider v-model="form.budget" range :step="5" range-start-label="Lowest budget"
        range-end-label="Highest budget" @change="on.budget" />
    </el-form-item>
  </el-form>`;

const dialog = `
  <el-button @click="open = true">New activity</el-button>
  <el-dialog v-model="open" title="New activity" width="520">
    <el-form label-width="120px">
      <el-form-item label="Name"><el-input v-model="activity.name" /></el-form-item>
      <el-form-item label="Zone">
        <el-select v-model="activity.zone" placeholder="Select a zone">
          <el-option v-for="x in ['North', 'South', 'West']" :key="x" :label="x" :value="x[0]" />
        </el-select>
      </el-form-item>
      <el-form-item label="Seats"><el-input-number v-model="activity.seats" :min="1" :max="50" /></el-form-item>
      <el-form-item label="Public"><el-switch v-model="activity.public" /></el-form-item>
    </el-form>
    <template #footer>
      <el-button @click="open = false">Cancel</el-button>
      <el-button type="primary" @click="save">Confirm</el-button>
    </template>
  </el-dialog>`;

createApp({
  template: scene === 'dialog' ? dialog : order,
  setup() {
    const [found, loading, open] = [ref([]), ref(false), ref(false)];
    const activity = reactive({ name: '', zone: '', seats: 2, public: false });
    function search(query) {
      loading.value = Boolean(query);
      setTimeout(() => {
        found.value = query ? people.filter(x => x.toLowerCase().includes(query.toLowerCase())) : [];
        loading.value = false;
      }, 300);
    }
    function save() {
      store('activity', { ...activity });
      open.value = false;
    }
    const on = Object.fromEntries(Object.entries(first).map(([key, value]) => [key, track(key, value)]));
    return { form: reactive(structuredClone(first)), on, regions, found, loading, open, activity, search, save };
  },
}).use(ElementPlus).mount(app);
