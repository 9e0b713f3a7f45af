import { format, isValid, parse, parseISO } from 'date-fns';
import { useState } from 'react';
import { DayPicker } from 'react-day-picker';
import 'react-day-picker/style.css';
import { createRoot } from 'react-dom/client';
import { app, scene, track } from '../../store.js';

const iso = date => (date ? format(date, 'yyyy-MM-dd') : null);
const popover = { position: 'absolute', zIndex: 1, padding: 12, background: 'white', border: '1px solid #888' };

// A read-only field that opens the calendar.
function Popup({ label, first, ...props }) {
  const [date, setDate] = useState(parseISO(first));
  const [open, setOpen] = useState(false);
  const select = day => {
    setDate(day);
    setOpen(false);
    track(label.toLowerCase(), first)(iso(day));
  };
  return (
    <div style={{ marginBottom: 16 }} onKeyDown={event => event.key === 'Escape' && setOpen(false)}>
      <label>{label} <input readOnly value={format(date, 'PPP')} onClick={() => setOpen(!open)} /></label>
      {open && (
        <div role="dialog" aria-label="Choose a date" style={popover}>
          <DayPicker mode="single" required selected={date} defaultMonth={date} onSelect={select} {...props} />
        </div>
      )}
    </div>
  );
}

// The documentation's "Input fields" guide: a text field beside an inline calendar.
function Typed() {
  const [date, setDate] = useState(parseISO('2025-03-18'));
  const [month, setMonth] = useState(date);
  const [text, setText] = useState('03/18/2025');
  const change = (day, shown) => {
    setDate(day);
    setText(shown);
    if (day) setMonth(day);
    track('departure', '2025-03-18')(iso(day));
  };
  const type = ({ target }) => {
    const day = parse(target.value, 'MM/dd/yyyy', month);
    change(isValid(day) ? day : undefined, target.value);
  };
  return (
    <>
      <label>Departure <input value={text} placeholder="MM/dd/yyyy" onChange={type} /></label>
      <DayPicker mode="single" month={month} onMonthChange={setMonth} selected={date}
        onSelect={day => change(day, day ? format(day, 'MM/dd/yyyy') : '')} />
    </>
  );
}

function Inline() {
  const [value, setValue] = useState();
  const range = scene === 'range';
  const select = next => {
    setValue(next);
    track(scene, null)(range && next ? [iso(next.from), iso(next.to)] : iso(next));
  };
  return (
    <DayPicker id="calendar" mode={range ? 'range' : 'single'} numberOfMonths={range ? 2 : 1}
      defaultMonth={new Date(2025, 5)} selected={value} onSelect={select} />
  );
}

createRoot(app).render(scene ? <Inline /> : (
  <>
    <Popup label="Deadline" first="2025-10-15" showOutsideDays />
    <Popup label="Born" first="1992-04-09" captionLayout="dropdown" startMonth={new Date(1940, 0)}
      endMonth={new Date(2020, 11)} />
    <Typed />
  </>
));
