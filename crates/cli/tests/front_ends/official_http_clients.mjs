// Has 20 official MCP clients fill a form at once over HTTP, and prints what each was told as JSON.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

const [server, url] = process.argv.slice(2);
const timeoutMs = 120_000;

/** @param {number} number */
async function join(number) {
  const client = new Client({ name: `client${number}`, version: '1' });
  const requestInit = { headers: { Authorization: `Bearer ${process.env.TOKEN}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(server), { requestInit }));
  /** @param {Record<string, unknown>} action */
  const call = action => client.callTool({ name: 'browse', arguments: action }, undefined, { timeout: 2 * timeoutMs });
  const started = await call({ action: 'start', url, timeoutMs });
  // A model sees only the text.
  const handle = started.content[0].text.match(/^handle: (\w{32})\n/)?.[1];
  if (!handle) throw new Error(started.content[0].text);
  /** @param {Record<string, unknown>} action */
  const browse = async action => (await call({ ...action, handle })).structuredContent;
  await browse({ action: 'fill', selector: 'textbox "Name"', value: `client${number}`, timeoutMs });
  const joined = await browse({ action: 'click', selector: 'button "Join"', timeoutMs });
  return { client, browse, joined, browserPid: started.structuredContent.browserPid };
}

const members = await Promise.all(Array.from({ length: 20 }, (_, number) => join(number)));
const [first] = members;
const script = "document.body.insertAdjacentHTML('beforeend', '<button>Only here</button>')";
await first.browse({ action: 'evaluate', script, timeoutMs });
const selector = (await first.browse({ action: 'find', text: 'Only here', timeoutMs })).matches[0].ref;
const clients = await Promise.all(
  members.map(async ({ browse, joined, browserPid }, number) => ({
    joined,
    browserPid,
    tabs: await browse({ action: 'tabs', timeoutMs }),
    stored: await browse({ action: 'evaluate', script: '[document.cookie, Object.keys(localStorage)]', timeoutMs }),
    foreignRef: number > 0 && (await browse({ action: 'click', selector, timeoutMs })),
  })),
);
const ownRef = await first.browse({ action: 'click', selector, timeoutMs });
const [tool] = (await first.client.listTools()).tools;
await Promise.all(members.map(({ browse, client }) => browse({ action: 'close' }).then(() => client.close())));
console.log(JSON.stringify({ tool, ownRef, clients }));
