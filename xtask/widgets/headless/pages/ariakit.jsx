import * as A from '@ariakit/react';
import { useState } from 'react';
import { createRoot } from 'react-dom/client';
import { app, store, track } from '../../store.js';

// The library ships no CSS. This follows the examples of its documentation.
const css = `
  .field { margin-bottom: 16px } label { display: block }
  .panel { z-index: 50; min-width: 180px; max-height: 240px; overflow: auto; background: white; border: 1px solid }
  .item { display: flex; gap: 6px; padding: 6px; cursor: default } [data-active-item].item { background: #dbeafe }
  .dialog { position: fixed; z-index: 40; top: 20%; left: 35%; width: 360px; padding: 24px; background: white }`;

const zones = ['Amsterdam', 'Auckland', 'Berlin', 'Chicago', 'Denver', 'Nairobi', 'Seoul', 'Singapore', 'Sydney'];
const matching = (all, query) => all.filter(name => name.toLowerCase().includes(query.toLowerCase()));

function Select({ label, items, first }) {
  const change = value => track(label.toLowerCase(), first)(Array.isArray(value) ? value.toSorted() : value);
  return (
    <div className="field">
      <A.SelectProvider defaultValue={first} setValue={change}>
        <A.SelectLabel>{label}</A.SelectLabel>
        <A.Select render={<button type="button" />}>
          <A.SelectValue>{value => [value].flat().join(', ') || 'None'}</A.SelectValue><A.SelectArrow />
        </A.Select>
        <A.SelectPopover className="panel" gutter={4}>
          {items.map(x => <A.SelectItem key={x} value={x} className="item"><A.SelectItemCheck />{x}</A.SelectItem>)}
        </A.SelectPopover>
      </A.SelectProvider>
    </div>
  );
}

function Zone() {
  const [query, setQuery] = useState('');
  return (
    <div className="field">
      <A.ComboboxProvider resetValueOnHide setValue={setQuery}>
        <A.SelectProvider defaultValue="Berlin" setValue={track('zone', 'Berlin')}>
          <A.SelectLabel>Time zone</A.SelectLabel>
          <A.Select />
          <A.SelectPopover className="panel" gutter={4}>
            <A.Combobox autoSelect placeholder="Search..." />
            <A.ComboboxList>
              {matching(zones, query).map(x => (
                <A.SelectItem key={x} value={x} className="item" render={<A.ComboboxItem />} />
              ))}
            </A.ComboboxList>
          </A.SelectPopover>
        </A.SelectProvider>
      </A.ComboboxProvider>
    </div>
  );
}

function Room() {
  const [query, setQuery] = useState('');
  const change = value => {
    setQuery(value);
    track('room', '')(value);
  };
  return (
    <div className="field">
      <A.ComboboxProvider setValue={change}>
        <A.ComboboxLabel>Room</A.ComboboxLabel>
        <A.Combobox placeholder="e.g., Atrium" />
        <A.ComboboxPopover className="panel" gutter={4}>
          {matching(['Atrium', 'Board room', 'Library', 'Studio'], query).map(x => (
            <A.ComboboxItem key={x} value={x} className="item" />
          ))}
        </A.ComboboxPopover>
      </A.ComboboxProvider>
    </div>
  );
}

const Command = ({ name }) => <A.MenuItem className="item" onClick={() => store('command', name)}>{name}</A.MenuItem>;

function Share() {
  const dialog = A.useDialogStore();
  const submit = event => {
    event.preventDefault();
    store('shared', new FormData(event.target).get('email'));
    dialog.hide();
  };
  return (
    <>
      <A.Button onClick={dialog.show}>Share</A.Button>
      <A.Dialog store={dialog} className="dialog">
        <A.DialogHeading>Share ticket</A.DialogHeading>
        <form onSubmit={submit}>
          <label>Email <input name="email" type="email" required /></label>
          <Select label="Access" items={['Can view', 'Can comment', 'Can edit']} first="Can view" />
          <A.Button type="submit">Send</A.Button>
        </form>
      </A.Dialog>
    </>
  );
}

createRoot(app).render(
  <>
    <style>{css}</style>
    <Select label="Status" items={['Open', 'In progress', 'Blocked', 'Done']} first="Open" />
    <Select label="Channels" items={['Chat', 'Email', 'Phone', 'Post']} first={['Email', 'Phone']} />
    <Zone />
    <Room />
    <A.MenuProvider>
      <A.MenuButton>Actions</A.MenuButton>
      <A.Menu className="panel">
        <Command name="Duplicate" />
        <A.MenuProvider>
          <A.MenuItem className="item" render={<A.MenuButton />}>Move to<A.MenuButtonArrow /></A.MenuItem>
          <A.Menu className="panel" portal><Command name="Backlog" /><Command name="Archive" /></A.Menu>
        </A.MenuProvider>
      </A.Menu>
    </A.MenuProvider>
    <Share />
  </>,
);
