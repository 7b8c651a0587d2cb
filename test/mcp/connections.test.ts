import { once } from 'node:events';
import { text as readAll } from 'node:stream/consumers';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connectMcp } from '../../src/mcp.js';
import { pythons, sharedRuntime } from '../support/backends.js';
import { deferred, errorOf } from '../support/executor.js';
import { connected, httpServer, listed, listen, text } from '../support/mcp.js';
import { modern } from '../support/servers.js';

const { runtime } = await sharedRuntime(pythons[0]);
const SAY = 'tools.web__reply(content=[{"type": "text", "text": "ok"}])';
const STREAM = { 'content-type': 'text/event-stream' };
const readOnly = { annotations: { readOnlyHint: true } };

test('a broken, signed-out or slow server costs only its own tools, and is taken up when it comes', async () => {
  const [awake, changed] = [deferred(), deferred()];
  let isLocked = true;
  const code = 'console.error("bad key", process.env.API_KEY); process.exit(1)';
  const servers = {
    web: await httpServer({ 'tools/list': () => ({ tools: [listed('reply'), listed('reply', readOnly)] }) }),
    gone: { command: 'absent-command' },
    broken: { command: process.execPath, args: ['-e', code], env: { API_KEY: 'hunter2' } },
    locked: await httpServer({}, ({ response }) => isLocked && response.writeHead(401).end()),
    slow: await httpServer({}, () => awake.promise),
  };
  const onChange = () => names().includes('slow__reply') && changed.resolve();
  const { mcp, names, errors, logs, run } = await connected(runtime, servers, { waitMs: 1, onChange });
  await mcp.settled(['web', 'gone', 'broken', 'locked']);
  expect((await run(`return await ${SAY}`)).text).toBe('ok');
  for (const reason of [
    /"gone" did not start.*not found/,
    /"broken" did not start.*bad key \[secret\]$/s,
    /"locked" did not start.*401.*polyptc login "locked"/s,
    /"slow" is still starting/,
    /"web" has a tool that was left out: Two tools are named "web__reply"/,
  ])
    expect(errors).toContainEqual(expect.stringMatching(reason));
  expect(logs).toContain('bad key [secret]');
  expect([mcp.status().gone.state, mcp.status().slow.state]).toEqual(['failed', 'starting']);

  isLocked = false;
  awake.resolve();
  await Promise.all([changed.promise, mcp.settled(['locked'])]);
  expect(names()).toEqual(['locked__reply', 'slow__reply', 'web__reply']);
  await expect(connectMcp({ gone: servers.gone }, { strict: true })).rejects.toThrow(/"gone" did not start/);
});

test.each([
  [404, ''],
  [400, 'No valid session ID'],
])('after %i for an expired session, the call is made once in a new one, which is ended', async (status, body) => {
  const web = await httpServer({}, ({ method, session, response }) => {
    if (method === 'tools/call' && session === 's1') response.writeHead(status).end(body);
  });
  const { run, mcp } = await connected(runtime, { web });
  expect((await run(`return await ${SAY}`)).text).toBe('ok');
  expect(web.asked('tools/call').map(({ session }) => session)).toEqual(['s1', 's2']);
  await mcp.dispose();
  expect(web.asked('DELETE').map(({ session }) => session)).toContain('s2');
});

test.each([
  ['a stream that ends', (response) => response.writeHead(200, STREAM).end(': hello\n\n')],
  [
    'a stream that is cut',
    (response) => response.writeHead(200, STREAM).write(': hello\n\n', () => response.destroy()),
  ],
  ['a reply with no answer', (response) => response.writeHead(200, { 'content-type': 'application/json' }).end('{}')],
  ['HTTP 502', (response) => response.writeHead(502).end()],
])('%s leaves the outcome unknown, and the call is not sent again', async (_, answer) => {
  const web = await httpServer({ 'tools/call': (_, { response }) => void answer(response) });
  const { run } = await connected(runtime, { web });
  expect((await run(errorOf(SAY))).text).toMatch(/^Outcome unknown/);
  expect(web.asked('tools/call')).toHaveLength(1);
});

test('one 400 fails one call, and names its status', async () => {
  const released = deferred();
  const web = await httpServer({
    'tools/list': () => ({ tools: [listed('reply', readOnly)] }),
    'tools/call'({ arguments: { step } }, { response }) {
      if (step === 'bad') return void response.writeHead(400).end('Too long');
      if (step === 'release') released.resolve({ content: [text('ok')] });
      return released.promise;
    },
  });
  const { run } = await connected(runtime, { web });
  const result = await run(`slow = asyncio.ensure_future(tools.web__reply(step="slow"))
try: await tools.web__reply(step="bad")
except ToolCallError as error: print(error)
await tools.web__reply(step="release")
print(await slow)`);
  expect(result.text).toBe('The MCP server "web" failed: HTTP 400: Too long\nok');
});

test('an SSE address needs no type, and works again after its stream drops', async () => {
  let stream;
  const origin = await listen(async (request, response) => {
    if (request.method === 'GET') {
      stream = response.writeHead(200, STREAM);
      return stream.write('event: endpoint\ndata: /messages\n\n');
    }
    if (request.url !== '/messages') return response.writeHead(405).end();
    const { id, method, params } = JSON.parse(await readAll(request));
    response.writeHead(202).end();
    if (params?.arguments?.drop) return stream.destroy();
    const serverInfo = { name: 'old', version: '1' };
    const results = {
      initialize: { protocolVersion: '2024-11-05', capabilities: { tools: {} }, serverInfo },
      'tools/list': { tools: [listed('reply')] },
    };
    const result = results[method] ?? params?.arguments;
    if (id !== undefined) stream.write(`data: ${JSON.stringify({ jsonrpc: '2.0', id, result })}\n\n`);
  });
  const { run } = await connected(runtime, { web: { url: `${origin}/sse` } });
  expect((await run(errorOf('tools.web__reply(drop=True)'))).text).toMatch(/^Outcome unknown/);
  expect((await run(`return await ${SAY}`)).text).toBe('ok');
});

test('an empty cursor is followed, and cursors without end are not', async () => {
  const paged = await httpServer({
    'tools/list': ({ cursor }) => (cursor === '' ? { tools: [listed('b')] } : { tools: [listed('a')], nextCursor: '' }),
  });
  const endless = await httpServer({ 'tools/list': (_, { id }) => ({ tools: [listed('a')], nextCursor: `c${id}` }) });
  const { names, errors } = await connected(runtime, { paged, endless });
  expect(names()).toEqual(['endless__a', 'paged__a', 'paged__b']);
  expect(errors).toEqual([expect.stringContaining('"endless" has a tool list that does not end')]);
});

test('a server that announces a change with each list is asked ever more slowly', async () => {
  const times = [];
  const fourth = deferred();
  const web = await httpServer({
    'tools/list'(_, { id, response }) {
      if (times.push(performance.now()) === 4) fourth.resolve();
      const messages = [{ method: 'notifications/tools/list_changed' }, { id, result: { tools: [listed('a')] } }];
      response.writeHead(200, STREAM);
      response.end(messages.map((each) => `data: ${JSON.stringify({ jsonrpc: '2.0', ...each })}\n\n`).join(''));
    },
  });
  await connected(runtime, { web });
  await fourth.promise;
  expect(times[3] - times[0]).toBeGreaterThan(700);
});

test("each user's headers get a session of their own", async () => {
  const server = await httpServer();
  const headers = ({ locals }) => ({ Authorization: `Bearer ${locals?.token ?? 'service'}` });
  const { run } = await connected(runtime, { web: { ...server, headers } });
  for (const token of ['ada', 'bob', 'ada']) await run(`await ${SAY}`, { locals: { token } });
  const sent = server.asked('tools/call').map(({ request, session }) => `${request.headers.authorization} ${session}`);
  expect(sent).toEqual(['Bearer ada s2', 'Bearer bob s3', 'Bearer ada s2']);
});

test('lists that include and exclude tools are obeyed', async () => {
  const tools = ['read_a', 'read_b', 'read_c', 'write'].map((name) => listed(name));
  const server = await httpServer({ 'tools/list': () => ({ tools }) });
  const web = {
    ...server,
    includeTools: ['read_*'],
    excludeTools: [' Read_b', 'typo'],
    disabledTools: ['web__read_c'],
  };
  const { names, logs } = await connected(runtime, { web });
  expect([names(), logs]).toEqual([['web__read_a'], ['Its config excludes "typo", which is none of its tools.']]);
});

test('a tool that requires a task is run as one', async () => {
  const web = await httpServer({
    'tools/list': () => ({ tools: [listed('research', { execution: { taskSupport: 'required' } })] }),
    'tools/call': ({ task }) => task && { task: { taskId: 't1', status: 'working' } },
    'tasks/result': ({ taskId }) => ({ content: [text(`done ${taskId}`)] }),
  });
  expect((await (await connected(runtime, { web })).run('return await tools.web__research()')).text).toBe('done t1');
});

describe.each(['stdio', 'HTTP'])('a server of 2026-07-28 only, over %s', (transport) => {
  async function entry() {
    if (transport === 'stdio') return modern;
    const server = execa(modern.command, [...modern.args, '--http'], { reject: false });
    onTestFinished(() => void server.kill());
    return { url: `http://127.0.0.1:${Number(String(await once(server.stdout, 'data')))}` };
  }

  test('is called, asks its questions, reports progress and announces changes', async () => {
    const [heard, changed] = [[], deferred()];
    const { run, names, errors } = await connected(
      runtime,
      { m: await entry() },
      {
        onChange: changed.resolve,
        onProgress: ({ message }, { name }) => heard.push(`${name} ${message}`),
        onElicit: (_, { locals }) => ({ action: 'accept', content: { name: locals } }),
      },
    );
    const program = 'return [await tools.m__greet(), await tools.m__where(region="eu"), await tools.m__change()]';
    expect((await run(program, { locals: 'Ada' })).run.value).toEqual(['Hello Ada', 'eu', 'changed']);
    await changed.promise;
    expect([heard, names()[0], errors]).toEqual([['m__greet asking'], 'm__added', []]);
  });
});
