import { useState } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import * as R from 'rsuite';
import 'rsuite/dist/rsuite.css';
import { app, track } from '../../store.js';

const item = (label, children) => ({ label, value: label, children });
const items = labels => labels.map(label => item(label));
const iso = date => date.toLocaleDateString('sv');
const accounts = items(Array.from({ length: 600 }, (_, i) => `Account ${4000 + i}`));
const units = [item('Engineering', items(['Platform', 'Mobile'])), item('Finance', items(['Payroll', 'Treasury']))];

function Field({ as: Control, id, label, first, plain = value => value, ...props }) {
  const onChange = value => track(id, plain(first))(value && plain(value));
  return (
    <R.Form.Group controlId={id}>
      <R.Form.Label>{label}</R.Form.Label>
      <R.Form.Control name={id} accepter={Control} onChange={onChange} style={{ width: 280 }} {...props} />
    </R.Form.Group>
  );
}

const period = [new Date(2024, 3, 8), new Date(2024, 3, 19)];
const first = {
  account: 'Account 4002', regions: ['Asia', 'Europe'], keywords: ['urgent'], unit: 'Mobile',
  due: new Date(2024, 5, 20), period, discount: 10, office: 'Lisbon',
};
const field = id => ({ id, first: first[id] });
const sorted = values => values.toSorted();

function Page() {
  const [values, setValues] = useState(first);
  return (
    <R.Form formValue={values} onChange={setValues} style={{ padding: 16 }}>
      <Field as={R.SelectPicker} {...field('account')} label="Account" data={accounts} virtualized />
      <Field as={R.CheckPicker} {...field('regions')} label="Regions" plain={sorted}
        data={items(['Africa', 'Americas', 'Asia', 'Europe', 'Oceania'])} />
      <Field as={R.TagPicker} {...field('keywords')} label="Keywords" plain={sorted} creatable
        data={items(['billing', 'legal', 'urgent'])} />
      <Field as={R.TreePicker} {...field('unit')} label="Unit" data={units} />
      <Field as={R.InputPicker} {...field('office')} label="Office" data={items(['Berlin', 'Lisbon', 'Oslo'])} />
      <Field as={R.DatePicker} {...field('due')} label="Due date" format="dd.MM.yyyy" plain={iso} />
      <Field as={R.DateRangePicker} {...field('period')} label="Period" format="MM/dd/yyyy"
        plain={dates => dates.map(iso)} />
      <Field as={R.Slider} {...field('discount')} label="Discount" max={50} step={5} progress />
    </R.Form>
  );
}

flushSync(() => createRoot(app).render(<Page />));
