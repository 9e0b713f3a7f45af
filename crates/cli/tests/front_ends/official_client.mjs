// Searches a page through the official MCP client, and prints what it was told as JSON.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

const [command, url] = process.argv.slice(2);
const client = new Client({ name: 'official-client-test', version: '1' });
await client.connect(new StdioClientTransport({ command, args: ['mcp'], env: process.env }));
try {
  const browse = action => client.callTool({ name: 'browse', arguments: action });
  const { tools } = await client.listTools();
  await browse({ action: 'open', url, changes: false });
  const snapshot = await browse({ action: 'snapshot' });
  const selector = snapshot.content[0].text.match(/searchbox "Search books" (@e\d+)/)?.[1];
  const fill = await browse({ action: 'fill', selector, value: 'moby dick', submit: true });
  const typed = await browse({ action: 'evaluate', script: 'q.value' });
  const screenshot = await browse({ action: 'screenshot' });
  const mistake = await browse({ action: 'click', ref: selector });
  console.log(JSON.stringify({ tools, snapshot, fill, typed, screenshot, mistake }));
} finally {
  await client.close();
}
