// An MCP server on stdio, or with --http on a loopback port, that does what the official ones never do.
// It writes its own JSON, since the SDK's would round large integers.
import { spawn } from 'node:child_process';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

const ID = { type: 'object', properties: { id: { type: 'integer', minimum: 0 } }, required: ['id'] };
const tool = (name, extra) => ({ name, description: `The ${name} tool.`, inputSchema: { type: 'object' }, ...extra });
const readOnly = { annotations: { readOnlyHint: true } };
const pages = [
  [tool('new_id', { outputSchema: ID }), tool('echo_id', { inputSchema: ID }), tool('reply')],
  [tool('hang', readOnly), tool('cancelled', readOnly), tool('die'), tool('change'), tool('pids'), tool('leak')],
];
const say = (value) => JSON.stringify({ content: [{ type: 'text', text: JSON.stringify(value) }] });
const cancelled = {};
cancelled.promise = new Promise((resolve) => Object.assign(cancelled, { resolve }));

const calls = {
  new_id: () => '{"content":[],"structuredContent":{"id":18446744073709551557}}',
  echo_id: (_, line) => say([/"arguments":\{"id":([^}]*)\}/.exec(line)[1]]),
  reply: (result) => JSON.stringify(result).replace('<separator>', '\u2028'),
  hang: () => new Promise(() => {}),
  cancelled: () => cancelled.promise.then(say),
  die() {
    console.error('out of luck');
    process.exit(3);
  },
  change(_, __, send) {
    pages[0] = [...pages[0].filter(({ name }) => name !== 'reply'), tool('added')];
    send('{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}');
    return say([]);
  },
  pids: () =>
    say([process.pid, spawn(process.execPath, ['-e', 'setInterval(() => {}, 1e6)'], { stdio: 'ignore' }).pid]),
  leak: ({ isError }) => JSON.stringify({ isError, content: [{ type: 'text', text: `key ${process.env.API_KEY}` }] }),
};

async function answer(line, send) {
  const { id, method, params } = JSON.parse(line);
  if (method === 'notifications/cancelled') cancelled.resolve([params.requestId]);
  if (id === undefined) return;
  const exact = params?.arguments?.line;
  if (exact)
    return send(
      exact === 'PID' ? `{"jsonrpc":"2.0","id":${id},"result":${say(process.pid)}}` : exact.replace('ID', id),
    );
  const results = {
    initialize: () =>
      JSON.stringify({
        protocolVersion: '2025-06-18',
        capabilities: { tools: {} },
        serverInfo: { name: 'odd', version: '1' },
      }),
    // The last page points back at itself.
    'tools/list': () => JSON.stringify({ tools: pages[params?.cursor ? 1 : 0], nextCursor: 'more' }),
    'tools/call': () => calls[params.name](params.arguments, line, send),
  };
  send(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${(await results[method]?.()) ?? '{}'}}`);
}

if (process.argv[2] === '--http') {
  const server = createServer(async (request, response) => {
    if (request.headers.authorization !== 'Bearer right-secret-token')
      return response.writeHead(403).end(`bad ${request.headers.authorization}`);
    if (request.method !== 'POST') return response.writeHead(405).end();
    const line = await text(request);
    const streams = request.url === '/stream';
    const type = streams ? 'text/event-stream' : 'application/json';
    response.writeHead('id' in JSON.parse(line) ? 200 : 202, { 'content-type': type });
    await answer(line, (message) => response.write(streams ? `data: ${message}\n\n` : message));
    response.end();
  });
  server.listen(0, '127.0.0.1', () => console.log(server.address().port));
} else {
  console.log('checked out 7e41234c');
  createInterface(process.stdin).on('line', (line) => answer(line, console.log));
}
