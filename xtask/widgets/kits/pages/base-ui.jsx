import { Combobox, Field, Menu, NumberField, Select, Slider, Switch } from '@base-ui/react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { app, store, track } from '../../store.js';

// The library ships no CSS. This follows the examples of its documentation.
const css = `
  #app { isolation: isolate }
  .field { display: grid; justify-items: start; gap: 4px; margin-bottom: 14px }
  .popup { min-width: 180px; max-height: var(--available-height); overflow: auto; background: white }
  .popup { outline: 1px solid #888 }
  .item { padding: 6px 12px; cursor: default }
  .item[data-highlighted] { background: #222; color: white }
  .control { display: flex; align-items: center; width: 220px; padding: 12px 0; touch-action: none }
  .track { width: 100%; height: 4px; background: #ccc }
  .thumb { display: block; width: 16px; height: 16px; border-radius: 50%; background: #222 }
  .switch { display: flex; width: 36px; padding: 2px; border-radius: 12px; background: #ccc }
  .switch[data-checked] { justify-content: end; background: #8bf }`;

const zones = ['Athens', 'Bogota', 'Cairo', 'Denver', 'Lagos', 'Lima', 'London', 'Manila', 'Seoul', 'Sydney'];

function Labelled({ label, children }) {
  return <Field.Root className="field"><Field.Label>{label}</Field.Label>{children}</Field.Root>;
}

function Pick({ id, label, options, first }) {
  const onChange = value => track(id, first)(Array.isArray(value) ? value.toSorted() : value);
  return (
    <Labelled label={label}>
      <Select.Root defaultValue={first} multiple={Array.isArray(first)} onValueChange={onChange}>
        <Select.Trigger><Select.Value /> <Select.Icon /></Select.Trigger>
        <Select.Portal><Select.Positioner><Select.Popup className="popup"><Select.List>
          {options.map(name => (
            <Select.Item key={name} value={name} className="item">
              <Select.ItemText>{name}</Select.ItemText>
            </Select.Item>
          ))}
        </Select.List></Select.Popup></Select.Positioner></Select.Portal>
      </Select.Root>
    </Labelled>
  );
}

const popup = children => (
  <Menu.Portal><Menu.Positioner><Menu.Popup className="popup">{children}</Menu.Popup></Menu.Positioner></Menu.Portal>
);
const command = name => (
  <Menu.Item key={name} className="item" onClick={() => store('command', name)}>{name}</Menu.Item>
);

const page = (
  <>
    <style>{css}</style>
    <Pick id="plan" label="Plan" options={['Free', 'Team', 'Business', 'Business Plus']} first="Team" />
    <Pick id="languages" label="Languages" options={['Dutch', 'English', 'French', 'Polish']} first={['English']} />
    <Labelled label="Time zone">
      <Combobox.Root items={zones} defaultValue="London" onValueChange={track('zone', 'London')}>
        <Combobox.Input />
        <Combobox.Portal><Combobox.Positioner sideOffset={4}><Combobox.Popup className="popup">
          <Combobox.Empty>No zones found.</Combobox.Empty>
          <Combobox.List>
            {name => <Combobox.Item key={name} value={name} className="item">{name}</Combobox.Item>}
          </Combobox.List>
        </Combobox.Popup></Combobox.Positioner></Combobox.Portal>
      </Combobox.Root>
    </Labelled>
    <Labelled label="Seats">
      <NumberField.Root defaultValue={5} min={1} onValueCommitted={track('seats', 5)}>
        <NumberField.Group>
          <NumberField.Decrement>−</NumberField.Decrement>
          <NumberField.Input />
          <NumberField.Increment>+</NumberField.Increment>
        </NumberField.Group>
      </NumberField.Root>
    </Labelled>
    <Labelled label="Volume">
      <Slider.Root defaultValue={25} onValueCommitted={track('volume', 25)}>
        <Slider.Control className="control">
          <Slider.Track className="track"><Slider.Indicator /><Slider.Thumb className="thumb" /></Slider.Track>
        </Slider.Control>
      </Slider.Root>
    </Labelled>
    <Labelled label="Auto-renew">
      <Switch.Root className="switch" defaultChecked onCheckedChange={track('renew', true)}>
        <Switch.Thumb className="thumb" />
      </Switch.Root>
    </Labelled>
    <Menu.Root>
      <Menu.Trigger>Report</Menu.Trigger>
      {popup(
        <>
          {['Rename', 'Duplicate'].map(command)}
          <Menu.SubmenuRoot>
            <Menu.SubmenuTrigger className="item">Export</Menu.SubmenuTrigger>
            {popup(['PDF', 'CSV', 'Excel'].map(command))}
          </Menu.SubmenuRoot>
        </>,
      )}
    </Menu.Root>
  </>
);

flushSync(() => createRoot(app).render(page));
