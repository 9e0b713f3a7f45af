import { Combobox, useListCollection } from '@ark-ui/react/combobox';
import { useFilter } from '@ark-ui/react/locale';
import { NumberInput } from '@ark-ui/react/number-input';
import { PinInput } from '@ark-ui/react/pin-input';
import { Portal } from '@ark-ui/react/portal';
import { RatingGroup } from '@ark-ui/react/rating-group';
import { Select, createListCollection } from '@ark-ui/react/select';
import { Slider } from '@ark-ui/react/slider';
import { Switch } from '@ark-ui/react/switch';
import { TagsInput } from '@ark-ui/react/tags-input';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { app, store, track } from '../../store.js';

// The library ships no CSS. This follows the examples of its documentation.
const css = `
  [data-part=root] { display: block; width: 320px; margin-bottom: 14px }
  [data-part=control] { display: flex; flex-wrap: wrap; align-items: center; gap: 4px }
  [data-part=content] { min-width: 200px; background: white; border: 1px solid #888 }
  [data-part=content] [data-part=item] { padding: 6px 10px; cursor: pointer }
  [data-part=content] [data-highlighted], [data-part=item-preview] { background: #dbeafe }
  [data-scope=pin-input][data-part=input] { width: 32px; text-align: center }
  [data-scope=rating-group][data-part=item] { font-size: 24px; color: #bbb; cursor: pointer }
  [data-scope=rating-group][data-part=item][data-highlighted] { color: orange }
  [data-scope=slider][data-part=control] { height: 20px }
  [data-part=track] { flex: 1; height: 4px; background: #ccc }
  [data-part=thumb] { width: 18px; height: 18px; border-radius: 50%; background: #222 }
  [data-scope=switch][data-part=control] { width: 40px; border-radius: 10px; background: #ccc }
  [data-scope=switch][data-part=control][data-state=checked] { justify-content: end; background: #8bf }`;

const priorities = createListCollection({ items: ['Low', 'Normal', 'High', 'Critical'] });
const countries = ['Austria', 'Guinea', 'Guinea-Bissau', 'Ireland', 'Norway', 'Papua New Guinea', 'Spain'];

function Country() {
  const { contains } = useFilter({ sensitivity: 'base' });
  const { collection, filter } = useListCollection({ initialItems: countries, filter: contains });
  return (
    <Combobox.Root collection={collection} defaultValue={['Norway']} onInputValueChange={e => filter(e.inputValue)}
      onValueChange={e => track('country', 'Norway')(e.value[0] ?? null)}>
      <Combobox.Label>Country</Combobox.Label>
      <Combobox.Control><Combobox.Input /><Combobox.Trigger>▾</Combobox.Trigger></Combobox.Control>
      <Portal><Combobox.Positioner><Combobox.Content>
        {collection.items.map(name => (
          <Combobox.Item key={name} item={name}><Combobox.ItemText>{name}</Combobox.ItemText></Combobox.Item>
        ))}
      </Combobox.Content></Combobox.Positioner></Portal>
    </Combobox.Root>
  );
}

function submit(event) {
  event.preventDefault();
  store('saved', Object.fromEntries(new FormData(event.target)));
}

const page = (
  <>
    <style>{css}</style>
    <Country />
    <TagsInput.Root defaultValue={['bug', 'ui']} onValueChange={e => track('tags', ['bug', 'ui'])(e.value.toSorted())}>
      <TagsInput.Label>Tags</TagsInput.Label>
      <TagsInput.Control>
        <TagsInput.Context>
          {api => api.value.map((value, index) => (
            <TagsInput.Item key={value} index={index} value={value}>
              <TagsInput.ItemPreview>
                <TagsInput.ItemText>{value}</TagsInput.ItemText>
                <TagsInput.ItemDeleteTrigger>×</TagsInput.ItemDeleteTrigger>
              </TagsInput.ItemPreview>
              <TagsInput.ItemInput />
            </TagsInput.Item>
          ))}
        </TagsInput.Context>
        <TagsInput.Input placeholder="Add tag" />
      </TagsInput.Control>
      <TagsInput.HiddenInput />
    </TagsInput.Root>
    <PinInput.Root className="code" otp onValueComplete={e => store('code', e.valueAsString)}>
      <PinInput.Label>Verification code</PinInput.Label>
      <PinInput.Control>{[0, 1, 2, 3, 4, 5].map(i => <PinInput.Input key={i} index={i} />)}</PinInput.Control>
      <PinInput.HiddenInput />
    </PinInput.Root>
    <RatingGroup.Root count={5} defaultValue={4} onValueChange={e => track('service', 4)(e.value)}>
      <RatingGroup.Label>Service</RatingGroup.Label>
      <RatingGroup.Control>
        {[1, 2, 3, 4, 5].map(i => <RatingGroup.Item key={i} index={i}>★</RatingGroup.Item>)}
        <RatingGroup.HiddenInput />
      </RatingGroup.Control>
    </RatingGroup.Root>
    <Slider.Root defaultValue={[40]} onValueChangeEnd={e => track('progress', 40)(e.value[0])}>
      <Slider.Label>Progress</Slider.Label>
      <Slider.Control>
        <Slider.Track><Slider.Range /></Slider.Track>
        <Slider.Thumb index={0}><Slider.HiddenInput /></Slider.Thumb>
      </Slider.Control>
    </Slider.Root>
    <form onSubmit={submit}>
      <Select.Root name="priority" collection={priorities} defaultValue={['Normal']}
        onValueChange={e => track('priority', 'Normal')(e.value[0])}>
        <Select.Label>Priority</Select.Label>
        <Select.Control><Select.Trigger><Select.ValueText /></Select.Trigger></Select.Control>
        <Portal><Select.Positioner><Select.Content>
          {priorities.items.map(name => (
            <Select.Item key={name} item={name}>
              <Select.ItemText>{name}</Select.ItemText> <Select.ItemIndicator>✓</Select.ItemIndicator>
            </Select.Item>
          ))}
        </Select.Content></Select.Positioner></Portal>
        <Select.HiddenSelect />
      </Select.Root>
      <NumberInput.Root name="hours" defaultValue="2" min={0}>
        <NumberInput.Label>Hours</NumberInput.Label>
        <NumberInput.Control>
          <NumberInput.Input />
          <NumberInput.DecrementTrigger>−</NumberInput.DecrementTrigger>
          <NumberInput.IncrementTrigger>+</NumberInput.IncrementTrigger>
        </NumberInput.Control>
      </NumberInput.Root>
      <Switch.Root name="billable">
        <Switch.Control><Switch.Thumb /></Switch.Control>
        <Switch.Label>Billable</Switch.Label>
        <Switch.HiddenInput />
      </Switch.Root>
      <button>Save</button>
    </form>
  </>
);

flushSync(() => createRoot(app).render(page));
