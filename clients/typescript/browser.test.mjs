// Run by `cargo xtask test clients::`, which compiles the client and gives PROGRAM and SITE.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import test from 'node:test';

import { Browser } from 'tabwire';

const { PROGRAM: binary, SITE: site } = process.env;

async function started(context, settings) {
  const browser = await Browser.start({ binary, ...settings });
  context.after(() => browser.close());
  return browser;
}

test('a program and a model share a browser', async context => {
  const browser = await started(context, { viewport: '800x600', allowedDomains: ['127.0.0.1'] });
  await browser.open(`${site}/stock`);
  assert.equal((await browser.collect()).rows.length, 900);
  await browser.open({ url: site });
  const text = 'Zoë "\u2028 😀';
  await browser.fill('input', text, { timeoutMs: 60_000 });
  assert.deepEqual((await browser.evaluate("[document.querySelector('input').value, innerWidth]")).value, [text, 800]);
  await assert.rejects(browser.click('@e9999'), { name: 'TabwireError', code: 'element_not_found', hint: /./, inputSent: false });
  await assert.rejects(browser.open(site.replace('127.0.0.1', 'localhost')), { code: 'domain_blocked' });
  await assert.rejects(browser.click('button', 'right'), TypeError);

  const [tool] = await browser.tools();
  assert.match((await browser.dispatch(tool.name, '{"action": "click", "selector": "button"}')).text, /^<untrusted>.*Saved/s);
  assert.equal((await browser.dispatch('browse', { action: 'screenshot' })).images[0].mimeType, 'image/png');
  for (const call of [['browse', '{'], ['browse', '[]'], ['other', {}], ['browse', { action: 'fly' }]]) {
    assert.equal((await browser.dispatch(...call)).isError, true);
  }
  await browser.close();
  await assert.rejects(browser.snapshot(), { code: 'session_lost' });
});

test('a bad start names its cause', async () => {
  await assert.rejects(Browser.start({ binary, viewport: 'x' }), { code: 'invalid_arguments', message: /VIEWPORT/ });
  await assert.rejects(Browser.start({ binary: `${binary}.missing` }), { code: 'launch_failed' });
  await assert.rejects(Browser.start({ binary, allowedDomain: ['example.com'] }), TypeError);
  await assert.rejects(Browser.start({ binary, allow: '' }), TypeError);
});

test('a value reaches the action as it was given, or is refused', async context => {
  const browser = await started(context);
  assert.equal((await browser.open(new URL(site))).url, new URL(site).href);
  await assert.rejects(browser.scroll({ deltaY: NaN }), TypeError);
  await assert.rejects(browser.evaluate(() => 1), /script is a function/);
  await assert.rejects(browser.evaluate('1'.repeat(20_000_000)), { code: 'limit_exceeded' });
  for (const input of ['[]', 'null']) assert.match((await browser.dispatch('browse', input)).text, /not a JSON object\nhint: /);
});

test('a signal stops the action', async context => {
  const [browser, control] = [await started(context), new AbortController()];
  await browser.open(site);
  // This wait says that it has begun, and then holds its tab for longer than the next action would queue.
  const endless = browser.wait({ script: '(console.error("began"), false)', timeoutMs: 300_000, signal: control.signal });
  while (!JSON.stringify(await browser.console()).includes('began'));
  control.abort();
  await assert.rejects(endless, { name: 'AbortError' });
  assert.match((await browser.click('button')).changes, /Saved/);
});

test('nothing outlives a program that forgets to close', () => {
  const script = `import { Browser } from 'tabwire'; await (await Browser.start({ binary: process.env.PROGRAM })).start()`;
  // tabwire inherits standard error, so reading that to its end waits for tabwire too.
  const ran = spawnSync(process.execPath, ['--input-type=module', '-e', script], { encoding: 'utf8', timeout: 120_000 });
  assert.deepEqual([ran.status, ran.stderr, ran.error], [0, '', undefined]);
});
