// An MCP server on stdio with two tools, `ping` and `other`. It ends with its client, or after a minute.
import { createInterface } from 'node:readline';

const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'probe', version: '1' },
  }),
  'tools/list': () => ({
    tools: ['ping', 'other'].map((name) => ({
      name,
      description: `MCP-${name}`,
      inputSchema: { type: 'object', properties: {} },
    })),
  }),
  'tools/call': ({ name }) => ({ content: [{ type: 'text', text: `ANSWER-OF-${name}` }] }),
};

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const answer = results[method]
    ? { result: results[method](params) }
    : { error: { code: -32601, message: 'unknown method' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
});
setTimeout(() => process.exit(), 60_000).unref();
