import { createApp, reactive } from 'vue/dist/vue.esm-bundler.js';
import { createVuetify } from 'vuetify/dist/vuetify.esm.js';
import { aliases, mdi } from 'vuetify/iconsets/mdi-svg';
import 'vuetify/dist/vuetify.css';
import { app, scene, store, track } from '../../store.js';

const iso = date => date && date.toLocaleDateString('sv');
const rooms = Array.from({ length: 300 }, (_, i) => `Room ${101 + i}`);
const countries = ['Argentina', 'Brazil', 'Canada', 'Guinea', 'Guinea-Bissau', 'Norway', 'Papua New Guinea', 'Peru'];
const staff = Array.from({ length: 800 }, (_, i) => ({ name: `Employee ${1000 + i}`, desk: `D${i % 40}` }));
const first = {
  room: 'Room 103', country: 'Canada', skills: ['Vue'], toppings: ['Cheese', 'Olives'], volume: 30, rating: 2, code: '',
};

const controls = `
  <v-row>
    <v-col>
      <v-select class="room" v-model="form.room" label="Room" :items="rooms" @update:model-value="on.room" />
      <v-autocomplete v-model="form.country" label="Country" :items="countries" @update:model-value="on.country" />
      <v-combobox v-model="form.skills" label="Skills" :items="['Vue', 'React', 'Svelte']" multiple chips
        closable-chips @update:model-value="on.skills" />
      <v-select class="toppings" v-model="form.toppings" label="Toppings" :items="['Cheese', 'Ham', 'Olives', 'Onion']"
        multiple chips clearable @update:model-value="on.toppings" />
    </v-col>
    <v-col>
      <v-date-input v-model="form.arrival" label="Arrival" @update:model-value="x => on.arrival(iso(x))" />
      <v-slider class="volume" v-model="form.volume" label="Volume" :step="1" thumb-label @end="on.volume" />
      <div>Your rating</div>
      <v-rating id="rating" v-model="form.rating" hover @update:model-value="on.rating" />
      <div>Verification code</div>
      <v-otp-input v-model="form.code" @finish="on.code" />
    </v-col>
  </v-row>`;

const table = `
  <v-data-table-virtual :headers="headers" :items="staff" height="400" item-value="name" fixed-header>
    <template #item.name="{ item }">
      <a href="#" @click.prevent="store('opened', item.name)">{{ item.name }}</a>
    </template>
  </v-data-table-virtual>`;

createApp({
  template: `<v-app><v-main><v-container>${scene === 'table' ? table : controls}</v-container></v-main></v-app>`,
  setup() {
    const on = Object.fromEntries(Object.entries(first).map(([key, value]) => [key, track(key, value)]));
    on.arrival = track('arrival', '2024-05-20');
    const form = reactive({ ...structuredClone(first), arrival: new Date(2024, 4, 20) });
    const headers = [{ title: 'Name', key: 'name' }, { title: 'Desk', key: 'desk' }];
    return { form, on, iso, rooms, countries, staff, headers, store };
  },
}).use(createVuetify({ icons: { defaultSet: 'mdi', aliases, sets: { mdi } } })).mount(app);
