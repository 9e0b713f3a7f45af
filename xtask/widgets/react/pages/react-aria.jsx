import { parseDate, parseTime } from '@internationalized/date';
import * as A from 'react-aria-components';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { app, store, track } from '../../store.js';

// The library ships no CSS. This follows the starter styles of its documentation.
const css = `
  main > div { margin-bottom: 14px; width: 360px }
  .react-aria-Label { display: block }
  .react-aria-Group { display: flex; gap: 4px }
  .react-aria-DateInput { display: inline-block; border: 1px solid #888; padding: 4px; white-space: nowrap }
  .react-aria-Popover { background: white; border: 1px solid #888; min-width: 180px; overflow: auto }
  .react-aria-ListBox { display: block; max-height: 220px; width: 220px; overflow: auto }
  .react-aria-ListBoxItem, .react-aria-MenuItem, .react-aria-CalendarCell { padding: 4px 8px; cursor: default }
  .react-aria-TreeItem { padding: 2px 0 2px calc(var(--tree-item-level) * 20px); cursor: default }
  [data-focused]:is([role=option], [role=menuitem]), [data-selected] { background: #dcd4ff }
  [data-outside-month] { display: none }
  .react-aria-SliderTrack { height: 24px; background: linear-gradient(#888, #888) center / 100% 3px no-repeat }
  .react-aria-SliderThumb { top: 50%; width: 20px; height: 20px; border-radius: 50%; background: #6f46ed }`;

const rooms = Array.from({ length: 800 }, (_, i) => ({ id: `Room ${100 + i}` }));
const animals = ['Aardvark', 'Cat', 'Dog', 'Kangaroo', 'Panda', 'Red Panda', 'Snake'].map(id => ({ id }));
const option = item => <A.ListBoxItem>{item.id}</A.ListBoxItem>;
const segment = part => <A.DateSegment segment={part} />;
const text = (key, first) => value => track(key, first)(value && value.toString());
const saveStay = range => track('stay', '2025-06-16/2025-06-20')(range && `${range.start}/${range.end}`);

function Popup({ as: Calendar }) {
  return (
    <A.Popover>
      <A.Dialog>
        <Calendar>
          <header style={{ display: 'flex', alignItems: 'center', justifyContent: 'space-between' }}>
            <A.Button slot="previous">◀</A.Button>
            <A.Heading />
            <A.Button slot="next">▶</A.Button>
          </header>
          <A.CalendarGrid>{date => <A.CalendarCell date={date} />}</A.CalendarGrid>
        </Calendar>
      </A.Dialog>
    </A.Popover>
  );
}

function Submenu({ label, children }) {
  return (
    <A.SubmenuTrigger>
      <A.MenuItem>{label}</A.MenuItem>
      <A.Popover>
        <A.Menu>{children}</A.Menu>
      </A.Popover>
    </A.SubmenuTrigger>
  );
}

const command = label => <A.MenuItem onAction={() => store('command', label)}>{label}</A.MenuItem>;

function Folder({ name, children }) {
  return (
    <A.TreeItem id={name} textValue={name}>
      <A.TreeItemContent>
        {children && <A.Button slot="chevron">▸</A.Button>} {name}
      </A.TreeItemContent>
      {children}
    </A.TreeItem>
  );
}

const page = (
  <>
    <style>{css}</style>
    <A.Select id="room" defaultValue="Room 102" onChange={track('room', 'Room 102')}>
      <A.Label>Room</A.Label>
      <A.Button>
        <A.SelectValue /> <span aria-hidden="true">▼</span>
      </A.Button>
      <A.Popover>
        <A.Virtualizer layout={A.ListLayout} layoutOptions={{ rowHeight: 28 }}>
          <A.ListBox items={rooms}>{option}</A.ListBox>
        </A.Virtualizer>
      </A.Popover>
    </A.Select>
    <A.ComboBox defaultItems={animals} defaultSelectedKey="Cat" onSelectionChange={track('animal', 'Cat')}>
      <A.Label>Animal</A.Label>
      <A.Input />
      <A.Button>▼</A.Button>
      <A.Popover>
        <A.ListBox>{option}</A.ListBox>
      </A.Popover>
    </A.ComboBox>
    <A.I18nProvider locale="en-GB">
      <A.DatePicker defaultValue={parseDate('2025-03-04')} onChange={text('start', '2025-03-04')}>
        <A.Label>Start</A.Label>
        <A.Group>
          <A.DateInput>{segment}</A.DateInput>
          <A.Button>▼</A.Button>
        </A.Group>
        <Popup as={A.Calendar} />
      </A.DatePicker>
    </A.I18nProvider>
    <A.DateRangePicker
      defaultValue={{ start: parseDate('2025-06-16'), end: parseDate('2025-06-20') }}
      onChange={saveStay}
    >
      <A.Label>Stay</A.Label>
      <A.Group>
        <A.DateInput slot="start">{segment}</A.DateInput>
        <span aria-hidden="true">–</span>
        <A.DateInput slot="end">{segment}</A.DateInput>
        <A.Button>▼</A.Button>
      </A.Group>
      <Popup as={A.RangeCalendar} />
    </A.DateRangePicker>
    <A.TimeField hourCycle={12} defaultValue={parseTime('09:30')} onChange={text('alarm', '09:30:00')}>
      <A.Label>Alarm</A.Label>
      <A.DateInput>{segment}</A.DateInput>
    </A.TimeField>
    <A.NumberField
      defaultValue={45}
      formatOptions={{ style: 'currency', currency: 'USD' }}
      onChange={track('amount', 45)}
    >
      <A.Label>Amount</A.Label>
      <A.Group>
        <A.Button slot="decrement">-</A.Button>
        <A.Input />
        <A.Button slot="increment">+</A.Button>
      </A.Group>
    </A.NumberField>
    <A.Slider defaultValue={[30, 60]} onChangeEnd={track('age', [30, 60])}>
      <A.Label>Age</A.Label>
      <A.SliderOutput />
      <A.SliderTrack>
        <A.SliderThumb index={0} aria-label="Youngest" />
        <A.SliderThumb index={1} aria-label="Oldest" />
      </A.SliderTrack>
    </A.Slider>
    <A.MenuTrigger>
      <A.Button>Actions</A.Button>
      <A.Popover>
        <A.Menu>
          {command('Rename')}
          <Submenu label="Share">
            {command('Copy link')}
            <Submenu label="Email">
              {command('Work')}
              {command('Personal')}
            </Submenu>
          </Submenu>
        </A.Menu>
      </A.Popover>
    </A.MenuTrigger>
    <A.Tree aria-label="Files" selectionMode="single" onSelectionChange={keys => track('file', [])([...keys])}>
      <Folder name="Documents">
        <Folder name="Project">
          <Folder name="Budget" />
          <Folder name="Weekly Report" />
        </Folder>
      </Folder>
      <Folder name="Photos">
        <Folder name="Beach" />
      </Folder>
    </A.Tree>
  </>
);

flushSync(() => createRoot(app).render(page));
