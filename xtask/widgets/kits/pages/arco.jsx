import * as A from '@arco-design/web-react';
import '@arco-design/web-react/dist/css/arco.css';
import enUS from '@arco-design/web-react/es/locale/en-US';
import { useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { app, store, track } from '../../store.js';

const node = (label, children) => ({ label, value: label, children: children?.map(name => node(name)) });
const places = [node('Canada', ['Ontario', 'Quebec']), node('Germany', ['Bavaria', 'Hesse', 'Saxony'])];
const suppliers = ['Acme Metals', 'Northwind Foods', 'Northwind Traders', 'Umbra Optics'];
const first = {
  supplier: 'Acme Metals', channels: ['Email', 'Phone'], place: ['Canada', 'Quebec'], delivery: '2024-09-12',
  cutoff: '09:00', quality: 2,
};
const changed = values => {
  for (const [key, value] of Object.entries(values)) {
    track(key, first[key])(key === 'channels' ? value.toSorted() : value ?? null);
  }
};

function Supplier(props) {
  const [found, setFound] = useState([]);
  const [loading, setLoading] = useState(false);
  const timer = useRef();
  const search = query => {
    clearTimeout(timer.current);
    setLoading(true);
    timer.current = setTimeout(() => {
      setFound(query ? suppliers.filter(name => name.toLowerCase().includes(query.toLowerCase())) : []);
      setLoading(false);
    }, 300);
  };
  return <A.Select {...props} showSearch filterOption={false} options={found} loading={loading} onSearch={search} />;
}

function Order() {
  const [open, setOpen] = useState(false);
  const submit = values => {
    store('order', values);
    setOpen(false);
  };
  return (
    <>
      <A.Button onClick={() => setOpen(true)}>New order</A.Button>
      <A.Modal title="Order" visible={open} footer={null} onCancel={() => setOpen(false)}>
        <A.Form initialValues={{ shipping: 'Standard', quantity: 1, insured: false }} onSubmit={submit}>
          <A.Form.Item label="Reference" field="reference" rules={[{ required: true }]}><A.Input /></A.Form.Item>
          <A.Form.Item label="Shipping" field="shipping">
            <A.Select options={['Standard', 'Express', 'Freight']} />
          </A.Form.Item>
          <A.Form.Item label="Quantity" field="quantity"><A.InputNumber mode="button" min={1} /></A.Form.Item>
          <A.Form.Item label="Insured" field="insured" triggerPropName="checked"><A.Switch /></A.Form.Item>
          <A.Button type="primary" htmlType="submit">Create</A.Button>
        </A.Form>
      </A.Modal>
    </>
  );
}

const page = (
  <A.ConfigProvider locale={enUS}>
    <A.Form initialValues={first} onChange={changed} style={{ width: 600 }}>
      <A.Form.Item label="Supplier" field="supplier"><Supplier /></A.Form.Item>
      <A.Form.Item label="Channels" field="channels">
        <A.Select mode="multiple" options={['Chat', 'Email', 'Fax', 'Phone', 'Post']} allowClear />
      </A.Form.Item>
      <A.Form.Item label="Place" field="place"><A.Cascader options={places} /></A.Form.Item>
      <A.Form.Item label="Delivery" field="delivery"><A.DatePicker editable={false} /></A.Form.Item>
      <A.Form.Item label="Cut-off" field="cutoff"><A.TimePicker format="HH:mm" /></A.Form.Item>
      <A.Form.Item label="Quality" field="quality"><A.Rate /></A.Form.Item>
    </A.Form>
    <Order />
  </A.ConfigProvider>
);

flushSync(() => createRoot(app).render(page));
