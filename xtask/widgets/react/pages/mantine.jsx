import '@mantine/core/styles.css';
import '@mantine/dates/styles.css';
import { Button, MantineProvider, Modal, MultiSelect, NumberInput, PinInput, Rating } from '@mantine/core';
import { SegmentedControl, Select, Slider, Stack, Switch, TagsInput, Text } from '@mantine/core';
import { DatePickerInput, DateTimePicker } from '@mantine/dates';
import { useDisclosure } from '@mantine/hooks';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { app, scene, store, track } from '../../store.js';

const bind = (key, first) => ({ defaultValue: first, onChange: track(key, first) });
const saveLaunch = value => track('launch', '2025-03-18T09:00')(value && value.slice(0, 16).replace(' ', 'T'));

function Fields() {
  return (
    <>
      <Select label="Country" data={['Chile', 'Norway', 'Peru']} {...bind('country', 'Norway')} />
      <MultiSelect
        label="Libraries"
        searchable
        data={['Angular', 'Preact', 'React', 'Svelte', 'Vue']}
        {...bind('libraries', ['Angular', 'Vue'])}
      />
      <TagsInput label="Keywords" data={['design', 'sales']} {...bind('keywords', ['sales'])} />
      <Text>Your rating</Text>
      <Rating id="rating" {...bind('rating', 2)} />
      <Text>Verification code</Text>
      <div id="code">
        <PinInput length={6} type="number" oneTimeCode onComplete={track('code', '')} />
      </div>
      <Text>Opacity</Text>
      <Slider thumbLabel="Opacity" step={5} defaultValue={40} onChangeEnd={track('opacity', 40)} />
      <DatePickerInput id="trip" type="range" label="Trip" {...bind('trip', ['2025-03-10', '2025-03-14'])} />
      <DateTimePicker id="launch" label="Launch" defaultValue="2025-03-18 09:00:00" onChange={saveLaunch} />
    </>
  );
}

function Subscription() {
  const [opened, { open, close }] = useDisclosure(false);
  const remind = track('remind', false);
  const submit = event => {
    event.preventDefault();
    store('submitted', true);
    close();
  };
  return (
    <>
      <Button onClick={open}>Edit subscription</Button>
      <Modal opened={opened} onClose={close} title="Subscription">
        <Stack component="form" onSubmit={submit}>
          <Select label="Plan" searchable data={['Starter', 'Team', 'Enterprise']} {...bind('plan', 'Starter')} />
          <NumberInput label="Seats" min={1} thousandSeparator="," {...bind('seats', 5)} />
          <SegmentedControl aria-label="Billing" data={['Monthly', 'Yearly']} {...bind('billing', 'Monthly')} />
          <Switch label="Remind me" onChange={event => remind(event.currentTarget.checked)} />
          <Button type="submit">Save</Button>
        </Stack>
      </Modal>
    </>
  );
}

flushSync(() =>
  createRoot(app).render(
    <MantineProvider>
      <Stack maw={440} p="md">
        {scene === 'modal' ? <Subscription /> : <Fields />}
      </Stack>
    </MantineProvider>,
  ),
);
