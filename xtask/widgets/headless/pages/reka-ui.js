import { createApp } from 'vue/dist/vue.esm-bundler.js';
import { parseDate, parseTime } from '@internationalized/date';
import * as Reka from 'reka-ui';
import { app, store, track } from '../../store.js';

// The library ships no CSS. This follows the examples of its documentation.
const css = `
  main > *, form > * { margin: 6px 0 } label { display: block }
  .panel { min-width: 180px; padding: 4px; background: white; border: 1px solid #888; z-index: 9 }
  .panel [role=option] { padding: 6px } [data-highlighted] { background: #dbeafe }
  .box { display: flex; gap: 4px; width: 320px; padding: 6px; border: 1px solid #888 } .pin input { width: 28px }
  .slider { position: relative; display: flex; align-items: center; width: 240px; height: 20px }
  .track { flex: 1; height: 4px; background: #aaa } .thumb { display: block; width: 18px; height: 18px }
  .thumb, [role=switch][data-state=checked] { background: #2563eb } [role=switch] { width: 44px; height: 24px }
  .backdrop { position: fixed; inset: 0; background: #0005 }
  .dialog { position: fixed; top: 20%; left: 35%; width: 360px; padding: 24px; background: white }`;

const Choice = {
  props: ['label', 'first', 'items', 'change'],
  template: `
    <Label :for="label">{{ label }}</Label>
    <SelectRoot :default-value="first" @update:model-value="change">
      <SelectTrigger :id="label"><SelectValue /></SelectTrigger>
      <SelectPortal><SelectContent class="panel"><SelectViewport>
        <SelectItem v-for="x in items" :key="x" :value="x"><SelectItemText>{{ x }}</SelectItemText></SelectItem>
      </SelectViewport></SelectContent></SelectPortal>
    </SelectRoot>`,
};

const template = `
  <Choice label="Plan" first="Team" :items="['Free', 'Team', 'Business', 'Enterprise']" :change="on.plan" />
  <Label for="currency">Currency</Label>
  <ComboboxRoot default-value="Euro" @update:model-value="on.currency">
    <ComboboxAnchor class="box"><ComboboxInput id="currency" /><ComboboxTrigger>▾</ComboboxTrigger></ComboboxAnchor>
    <ComboboxContent class="panel" position="popper"><ComboboxViewport>
      <ComboboxEmpty />
      <ComboboxItem v-for="x in ['Euro', 'Swedish krona', 'Swiss franc', 'Yen']" :key="x" :value="x">
        {{ x }}
      </ComboboxItem>
    </ComboboxViewport></ComboboxContent>
  </ComboboxRoot>
  <Label for="topics">Topics</Label>
  <TagsInputRoot v-slot="{ modelValue }" class="box" :default-value="['billing', 'legal']"
    @update:model-value="x => on.topics([...x])">
    <TagsInputItem v-for="x in modelValue" :key="x" :value="x">
      <TagsInputItemText /><TagsInputItemDelete>×</TagsInputItemDelete>
    </TagsInputItem>
    <TagsInputInput id="topics" placeholder="Add a topic" />
  </TagsInputRoot>
  <Label id="renewal">Renewal</Label>
  <DateFieldRoot v-slot="{ segments }" class="box" aria-labelledby="renewal" locale="en-GB" :default-value="renewal"
    @update:model-value="x => on.renewal(x?.toString() ?? null)">
    <DateFieldInput v-for="(x, i) in segments" :key="i" :part="x.part">{{ x.value }}</DateFieldInput>
  </DateFieldRoot>
  <Label id="digest">Digest time</Label>
  <TimeFieldRoot v-slot="{ segments }" class="box" aria-labelledby="digest" :default-value="digest"
    @update:model-value="x => on.digest(x?.toString().slice(0, 5) ?? null)">
    <TimeFieldInput v-for="(x, i) in segments" :key="i" :part="x.part">{{ x.value }}</TimeFieldInput>
  </TimeFieldRoot>
  <Label>Quota</Label>
  <SliderRoot class="slider" :default-value="[50]" @value-commit="x => on.quota(x[0])">
    <SliderTrack class="track" /><SliderThumb class="thumb" aria-label="Quota" />
  </SliderRoot>
  <Label for="code">Verification code</Label>
  <PinInputRoot id="code" class="pin" otp @complete="x => store('code', x.join(''))">
    <PinInputInput v-for="i in 6" :key="i" :index="i - 1" />
  </PinInputRoot>
  <DialogRoot>
    <DialogTrigger>Add seats</DialogTrigger>
    <DialogPortal><DialogOverlay class="backdrop" /><DialogContent class="dialog" :aria-describedby="undefined">
      <DialogTitle>New seats</DialogTitle>
      <form @submit.prevent="store('ordered', true)">
        <Choice label="Role" first="Viewer" :items="['Viewer', 'Editor', 'Admin']" :change="on.role" />
        <NumberFieldRoot id="seats" :default-value="5" :min="1" @update:model-value="on.seats">
          <Label for="seats">Seats</Label>
          <NumberFieldDecrement>−</NumberFieldDecrement><NumberFieldInput />
          <NumberFieldIncrement>+</NumberFieldIncrement>
        </NumberFieldRoot>
        <Label for="yearly">Pay yearly</Label>
        <SwitchRoot id="yearly" @update:model-value="on.yearly"><SwitchThumb /></SwitchRoot>
        <button>Order</button>
      </form>
    </DialogContent></DialogPortal>
  </DialogRoot>`;

const first = {
  plan: 'Team', currency: 'Euro', topics: ['billing', 'legal'], renewal: '2025-01-20', digest: '08:00', quota: 50,
  role: 'Viewer', seats: 5, yearly: false,
};
const on = Object.fromEntries(Object.entries(first).map(([key, value]) => [key, track(key, value)]));
const setup = () => ({ on, store, renewal: parseDate(first.renewal), digest: parseTime(first.digest) });
const root = createApp({ template, setup, components: { Choice } });
for (const [name, component] of Object.entries(Reka)) if (/^[A-Z]/.test(name)) root.component(name, component);
document.head.insertAdjacentHTML('beforeend', `<style>${css}</style>`);
root.mount(app);
