import * as H from '@headlessui/react';
import { useEffect, useState } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { app, store, track } from '../../store.js';

// The library ships no CSS. This follows the examples of its documentation.
const css = `
  .field { margin-bottom: 16px }
  .field > label { display: block }
  .panel { width: 220px; background: white; border: 1px solid #888; --anchor-max-height: 220px; z-index: 20 }
  .panel { padding: 4px }
  .panel:empty { visibility: hidden }
  .item { display: block; box-sizing: border-box; width: 100%; padding: 6px 10px; cursor: default }
  .item[data-focus], .radio[data-checked] { background: #dbeafe }
  .item[data-selected] { font-weight: bold }
  .radio { display: inline-block; padding: 6px 12px; border: 1px solid #888; cursor: pointer }
  .switch { width: 44px; height: 24px; border: 0; border-radius: 12px; background: #ccc }
  .switch[data-checked] { background: #2563eb }
  .backdrop { position: fixed; inset: 0; display: grid; place-items: center; background: #0005 }
  .dialog { width: 360px; padding: 24px; background: white }`;

const people = ['Arlene Mccoy', 'Devon Webb', 'Hellen Schmidt', 'Tanya Fox', 'Tom Cook', 'Wade Cooper'];
const parts = Array.from({ length: 1000 }, (_, i) => `Part ${2000 + i}`);
const matching = (all, query) => all.filter(name => name.toLowerCase().includes(query.toLowerCase()));

function useTracked(key, first) {
  const [value, setValue] = useState(first);
  const onChange = next => {
    setValue(next);
    track(key, first)(Array.isArray(next) ? next.toSorted() : next);
  };
  return { value, onChange };
}

function Field({ label, children }) {
  return (
    <H.Field className="field">
      <H.Label>{label}</H.Label>
      {children}
    </H.Field>
  );
}

function List({ id, label, options, first }) {
  const state = useTracked(id, first);
  return (
    <Field label={label}>
      <H.Listbox {...state} multiple={Array.isArray(first)}>
        <H.ListboxButton id={id}>{[state.value].flat().join(', ') || 'None'}</H.ListboxButton>
        <H.ListboxOptions anchor="bottom start" className="panel">
          {options.map(name => (
            <H.ListboxOption key={name} value={name} className="item">
              {name}
            </H.ListboxOption>
          ))}
        </H.ListboxOptions>
      </H.Listbox>
    </Field>
  );
}

const option = name => (
  <H.ComboboxOption key={name} value={name} className="item">
    {name}
  </H.ComboboxOption>
);

function Customer() {
  const [query, setQuery] = useState('');
  const [found, setFound] = useState([]);
  useEffect(() => {
    const timer = setTimeout(() => setFound(query ? matching(people, query) : []), query ? 300 : 0);
    return () => clearTimeout(timer);
  }, [query]);
  return (
    <Field label="Customer">
      <H.Combobox {...useTracked('customer', 'Tom Cook')} onClose={() => setQuery('')}>
        <H.ComboboxInput onChange={event => setQuery(event.target.value)} />
        <H.ComboboxOptions anchor="bottom start" className="panel">
          {found.map(option)}
        </H.ComboboxOptions>
      </H.Combobox>
    </Field>
  );
}

function Part() {
  const [query, setQuery] = useState('');
  const options = matching(parts, query);
  return (
    <Field label="Part">
      <H.Combobox {...useTracked('part', 'Part 2003')} virtual={{ options }} onClose={() => setQuery('')}>
        <H.ComboboxInput onChange={event => setQuery(event.target.value)} />
        <H.ComboboxButton>▼</H.ComboboxButton>
        <H.ComboboxOptions anchor="bottom start" className="panel">
          {slot => option(slot.option)}
        </H.ComboboxOptions>
      </H.Combobox>
    </Field>
  );
}

function Toggle({ id, label, first }) {
  return (
    <Field label={label}>
      <H.Switch className="switch" defaultChecked={first} onChange={track(id, first)} />
    </Field>
  );
}

function Invite() {
  const [open, setOpen] = useState(false);
  const submit = event => {
    event.preventDefault();
    store('invited', event.target.email.value);
    setOpen(false);
  };
  return (
    <>
      <H.Button onClick={() => setOpen(true)}>Invite member</H.Button>
      <H.Dialog open={open} onClose={setOpen} className="backdrop">
        <H.DialogPanel as="form" className="dialog" onSubmit={submit}>
          <H.DialogTitle>New member</H.DialogTitle>
          <Field label="Email">
            <H.Input name="email" type="email" required />
          </Field>
          <List id="role" label="Role" options={['Viewer', 'Editor', 'Owner']} first="Viewer" />
          <Toggle id="welcome" label="Send welcome" first={false} />
          <H.Button type="submit">Send</H.Button>
        </H.DialogPanel>
      </H.Dialog>
    </>
  );
}

const page = (
  <>
    <style>{css}</style>
    <List id="assignee" label="Assignee" options={people} first="Devon Webb" />
    <List id="reviewers" label="Reviewers" options={people} first={['Tanya Fox', 'Tom Cook']} />
    <Customer />
    <Part />
    <Toggle id="notifications" label="Notifications" first />
    <H.RadioGroup aria-label="Memory" className="field" defaultValue="8 GB" onChange={track('memory', '8 GB')}>
      {['4 GB', '8 GB', '16 GB', '64 GB'].map(size => (
        <H.Radio key={size} value={size} className="radio">
          {size}
        </H.Radio>
      ))}
    </H.RadioGroup>
    <Invite />
  </>
);

flushSync(() => createRoot(app).render(page));
