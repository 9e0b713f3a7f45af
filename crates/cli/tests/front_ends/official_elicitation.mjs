// Imports cookies through the official MCP client, answering each way in turn, and prints what happened as JSON.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const [url, file, server, ...args] = process.argv.slice(2);
const requestInit = { headers: { Authorization: `Bearer ${process.env.TABWIRE_HTTP_TOKEN}` } };
const client = new Client({ name: 'official-client-test', version: '1' }, { capabilities: { elicitation: {} } });
await client.connect(
  server.startsWith('http:')
    ? new StreamableHTTPClientTransport(new URL(server), { requestInit })
    : new StdioClientTransport({ command: server, args, env: process.env }),
);
try {
  /** @param {Record<string, unknown>} action */
  const browse = async action => (await client.callTool({ name: 'browse', arguments: action })).structuredContent;
  const { handle } = await browse({ action: 'start', url });
  const told = { questions: [], errors: {}, cookies: {} };
  for (const action of ['decline', 'cancel', 'accept']) {
    client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
      told.questions.push(params.message);
      return { action };
    });
    told.errors[action] = (await browse({ action: 'cookie_import', file, handle })).error?.code;
    told.cookies[action] = (await browse({ action: 'evaluate', script: 'document.cookie', handle })).value;
  }
  console.log(JSON.stringify(told));
} finally {
  await client.close();
}
