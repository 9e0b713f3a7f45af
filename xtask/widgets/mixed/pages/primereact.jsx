import { useState } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { Calendar } from 'primereact/calendar';
import { CascadeSelect } from 'primereact/cascadeselect';
import { Column } from 'primereact/column';
import { DataTable } from 'primereact/datatable';
import { Dropdown } from 'primereact/dropdown';
import { InputMask } from 'primereact/inputmask';
import { InputNumber } from 'primereact/inputnumber';
import { InputOtp } from 'primereact/inputotp';
import { Rating } from 'primereact/rating';
import { SelectButton } from 'primereact/selectbutton';
import { TreeSelect } from 'primereact/treeselect';
import 'primereact/resources/themes/lara-light-blue/theme.css';
import { app, scene, store, track } from '../../store.js';

const node = (label, children) => ({ key: label.toLowerCase(), label, children });
const accounts = Array.from({ length: 1000 }, (_, i) => `Account ${4000 + i}`);
const orders = Array.from({ length: 2000 }, (_, i) => ({ id: `ORD-${10000 + i}`, total: 20 + (i % 90) }));
const folders = [node('Documents', [node('Work', [node('Expenses'), node('Resume')]), node('Home')]), node('Pictures')];
const offices = [
  { name: 'Australia', states: [{ name: 'Queensland', cities: [{ name: 'Brisbane' }, { name: 'Townsville' }] }] },
  { name: 'Canada', states: [
    { name: 'Quebec', cities: [{ name: 'Montreal' }] },
    { name: 'Ontario', cities: [{ name: 'Ottawa' }, { name: 'Toronto' }] },
  ] },
];

function useValue(key, first, plain = value => value) {
  const [value, setValue] = useState(first);
  function onChange(event) {
    setValue(event.value);
    track(key, plain(first))(plain(event.value));
  }
  return { value, onChange };
}

function Field({ id, label, children }) {
  return <div id={`${id}-field`}><label htmlFor={id}>{label}</label><div>{children}</div></div>;
}

function Controls() {
  const clock = date => (date instanceof Date ? date.toTimeString().slice(0, 5) : date);
  return (
    <div style={{ display: 'grid', gridTemplateColumns: '400px 400px', gap: 24 }}>
      <Field id="account" label="Account">
        <Dropdown inputId="account" options={accounts} virtualScrollerOptions={{ itemSize: 38 }}
          {...useValue('account', 'Account 4001')} />
      </Field>
      <Field id="office" label="Office">
        <CascadeSelect inputId="office" options={offices} optionLabel="name" optionGroupLabel="name"
          optionGroupChildren={['states', 'cities']} placeholder="Select a city"
          {...useValue('office', null, city => city?.name)} />
      </Field>
      <Field id="folder" label="Folder">
        <TreeSelect inputId="folder" options={folders} {...useValue('folder', 'pictures')} />
      </Field>
      <Field id="view" label="View">
        <SelectButton options={['Day', 'Week', 'Month']} {...useValue('view', 'Week')} />
      </Field>
      <Field id="alarm" label="Alarm">
        <Calendar inputId="alarm" timeOnly hourFormat="12"
          {...useValue('alarm', new Date(2024, 4, 20, 7, 30), clock)} />
      </Field>
      <Field id="score" label="Score"><Rating cancel={false} {...useValue('score', 4)} /></Field>
      <Field id="pin" label="Code"><InputOtp length={6} integerOnly {...useValue('pin', '')} /></Field>
      <Field id="serial" label="Serial number">
        <InputMask id="serial" mask="aa-9999-a" {...useValue('serial', 'AB-1234-C')} />
      </Field>
    </div>
  );
}

function Stock() {
  const [rows] = useState([{ name: 'Bamboo Watch', units: 24 }, { name: 'Blue Band', units: 61 }]);
  const editor = cell => <InputNumber value={cell.value} onValueChange={event => cell.editorCallback(event.value)} />;
  function edited({ rowData, newValue }) {
    if (rowData.units === newValue) return;
    rowData.units = newValue;
    store(rowData.name, newValue);
  }
  return (
    <DataTable value={rows} editMode="cell">
      <Column field="name" header="Product" />
      <Column field="units" header="Units" editor={editor} onCellEditComplete={edited} />
    </DataTable>
  );
}

function Orders() {
  const { value, onChange } = useValue('order', null, order => order?.id);
  return (
    <DataTable value={orders} dataKey="id" scrollable scrollHeight="400px" virtualScrollerOptions={{ itemSize: 52 }}
      selectionMode="single" selection={value} onSelectionChange={onChange}>
      <Column field="id" header="Order" />
      <Column field="total" header="Total" />
    </DataTable>
  );
}

const Scene = { stock: Stock, orders: Orders }[scene] ?? Controls;
flushSync(() => createRoot(app).render(<Scene />));
