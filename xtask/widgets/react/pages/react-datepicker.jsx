import dayjs from 'dayjs';
import { useState } from 'react';
import DatePicker from 'react-datepicker';
import 'react-datepicker/dist/react-datepicker.css';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { app, track } from '../../store.js';

const plain = (date, format = 'YYYY-MM-DD') => date && dayjs(date).format(format);

function Field({ id, label, children }) {
  return (
    <div id={`${id}-field`} style={{ margin: '0 0 14px 160px' }}>
      <label htmlFor={id} style={{ display: 'block' }}>
        {label}
      </label>
      {children}
    </div>
  );
}

function Single({ id, label, first, saved, ...props }) {
  const start = first ? dayjs(first).toDate() : null;
  const [date, setDate] = useState(start);
  const change = next => {
    setDate(next);
    track(id, plain(start, saved))(plain(next, saved));
  };
  return (
    <Field id={id} label={label}>
      <DatePicker id={id} selected={date} onChange={change} {...props} />
    </Field>
  );
}

function Holiday() {
  const first = ['2025-07-14', '2025-07-18'];
  const [[start, end], setRange] = useState(first.map(day => dayjs(day).toDate()));
  const change = range => {
    setRange(range);
    track('holiday', first)(range.map(date => plain(date)));
  };
  return (
    <Field id="holiday" label="Holiday">
      <DatePicker id="holiday" selectsRange selected={start} startDate={start} endDate={end} onChange={change} />
    </Field>
  );
}

function DateButton({ id, value, onClick, ref }) {
  return (
    <button type="button" id={id} onClick={onClick} ref={ref}>
      {value}
    </button>
  );
}

const page = (
  <>
    <Single id="order" label="Order date" first="2025-03-04" />
    <Single id="payment" label="Payment date" first="2025-05-06" dateFormat="dd.MM.yyyy" />
    <Single id="expiry" label="Expiry" dateFormat="dd/MM/yyyy" placeholderText="Select a date" isClearable />
    <Single id="review" label="Review" first="2025-03-20" customInput={<DateButton />} />
    <Holiday />
    <Single
      id="meeting"
      label="Meeting"
      first="2025-03-18T09:00"
      saved="YYYY-MM-DDTHH:mm"
      showTimeSelect
      dateFormat="MMMM d, yyyy h:mm aa"
    />
    <Single
      id="pickup"
      label="Pickup time"
      first="2025-03-18T08:30"
      saved="HH:mm"
      showTimeSelect
      showTimeSelectOnly
      timeIntervals={15}
      dateFormat="h:mm aa"
    />
    <Single id="visit" label="Visit" first="2025-10-15" inline monthsShown={2} />
  </>
);

flushSync(() => createRoot(app).render(page));
