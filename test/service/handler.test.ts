import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { StoreError } from '../../src/store/index.js';
import { languages, sharedRuntime } from '../support/backends.js';
import { deferred, effectTool, readTool, untilCancelled } from '../support/executor.js';
import { connected, httpServer, text } from '../support/mcp.js';
import { ENDPOINT, officialClient, service } from '../support/service.js';
import { refunds, sqlite, stores } from '../support/stores.js';
import { folderWith } from '../support/system.js';

const { runtime } = await sharedRuntime(languages[0]);
const { runtime: retaining } = await sharedRuntime(languages[0], { retainState: true });
const alone = (tools, options) => service(':memory:', runtime, tools, options);
const TWO_REFUNDS = 'print(await asyncio.gather(tools.refund(n=1), tools.refund(n=2), return_exceptions=True))';

/** Two replicas, and a `fetch` that sends each request to the other one. */
async function pair(kind, ptcRuntime, tools, options) {
  const location = await kind.create();
  const replicas = [
    await service(location, ptcRuntime, tools, options),
    await service(location, ptcRuntime, tools, options),
  ];
  return Object.assign([...replicas], { fetch: (...request) => replicas.reverse()[0].fetch(...request) });
}

describe.each(stores)('replicas on $name', (kind) => {
  test.each([2025, 2026])('a client of %i is asked for approval, with no affinity', async (era) => {
    const { paid, refund } = refunds();
    const { fetch } = await pair(kind, runtime, [refund]);
    const onElicit = ({ message }) => ({ action: message.includes('"n": 1') ? 'accept' : 'decline', content: {} });
    const { client, run } = await officialClient(era, ENDPOINT, { fetch, onElicit });
    expect(client.getInstructions()).toContain('refund');
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['run_code']);
    expect(await run(TWO_REFUNDS)).toMatch(/^\['ok', .*the user declined/);
    expect(paid).toEqual([{ n: 1 }]);
    const mute = await officialClient(era, ENDPOINT, { fetch });
    expect(await mute.run('await tools.refund()')).toContain('cannot ask its user');
  });

  test("a requestState is its tenant's, and cannot be forged or used twice", async () => {
    const { paid, refund } = refunds();
    const [one, two] = await pair(kind, runtime, [refund]);
    const paused = await one.run(TWO_REFUNDS);
    const [body, tag] = paused.requestState.split('.');
    const altered = Buffer.from(Buffer.from(body, 'base64url').toString().replace('"nonce":"', '"nonce":"x'));
    for (const requestState of [`${altered.toString('base64url')}.${tag}`, body, `${paused.requestState}.`, ''])
      expect((await two.answer({ ...paused, requestState })).error.code).toBe(-32602);
    expect((await two.answer(paused, { as: 'bob' })).error.code).toBe(-32602);
    expect(paid).toEqual([]);

    const both = await Promise.all([one.answer(paused), two.answer(paused)]);
    expect(both.map(({ text, error }) => text ?? error.message).sort()).toEqual([
      'This requestState has been used already.',
      "['ok', 'ok']",
    ]);
    expect((await one.answer(paused)).error.message).toContain('used already');
    expect(paid).toHaveLength(2);
  });

  test('a retry with its Idempotency-Key repeats no effect, at any step', async () => {
    const { paid, refund } = refunds();
    const [one, two] = await pair(kind, runtime, [refund]);
    const key = 'k';
    await one.run(TWO_REFUNDS, { key });
    const paused = await two.run(TWO_REFUNDS, { key });
    const answers = [
      await one.answer(paused, { key }),
      await two.answer(paused, { key }),
      await two.run(TWO_REFUNDS, { key }),
    ];
    expect(answers.map(({ text }) => text)).toEqual(Array(3).fill("['ok', 'ok']"));
    expect(paid).toHaveLength(2);
    expect((await one.answer(paused, { key, action: 'decline' })).error.message).toContain('used already');
    expect((await one.run('print(1)', { key })).status).toBe(422);
    expect((await one.run('print(1)', { key, as: 'bob' })).text).toBe('1');
  });

  test('a file is a link that only its tenant can read', async () => {
    const [one, two] = await pair(kind, runtime, []);
    const { content } = await one.run('attach(b"\\xff\\x00", "né.bin")');
    const link = content.find(({ type }) => type === 'resource_link');
    expect(link).toMatchObject({ name: 'né.bin', size: 2 });
    const get = (as) => two.fetch(link.uri, { headers: as && { authorization: `Bearer ${as}` } });
    expect([...new Uint8Array(await (await get('ada')).arrayBuffer())]).toEqual([255, 0]);
    expect([(await get('bob')).status, (await get()).status]).toEqual([404, 401]);
    expect((await two.post('resources/read', { uri: link.uri })).contents[0].blob).toBe('/wA=');
    expect((await two.post('resources/read', { uri: link.uri }, { as: 'bob' })).error.message).toContain('not found');
    await two.handler.close();
    expect((await get('ada')).status).toBe(503);
  });

  test("past a tenant's bytes, new runs are refused everywhere, and accepted ones finish", async () => {
    const [one, two] = await pair(kind, runtime, [refunds().refund], { maxTenantBytes: 50_000 });
    const paused = await one.run('await tools.refund()');
    const big = 'attach(bytes(60_000), "a.bin")';
    await one.run(big, { key: 'big' });
    expect((await one.run('1')).status).toBe(429);
    await one.handler.close();
    expect((await two.run('1')).error.message).toContain('50000 bytes');
    const allowed = [await two.answer(paused), await two.run(big, { key: 'big' }), await two.run('1', { as: 'bob' })];
    expect(allowed.map(({ isError }) => isError)).toEqual([false, false, false]);
  });
});

test("variables belong to one tenant's conversation, on any replica", async () => {
  const replicas = await pair(sqlite, retaining, []);
  const [one, two] = replicas;
  const first = await one.run('x = 41', { key: 'k' });
  const conversation = first._meta['polyptc/conversation'];
  expect(first.content.at(-1).text).toContain(conversation);
  expect((await two.run('x = 41', { key: 'k' }))._meta['polyptc/conversation']).toBe(conversation);
  expect((await two.run('print(x + 1)', { args: { conversation } })).text).toBe('42');
  expect((await one.run('print(x)')).text).toContain('NameError');
  expect((await one.run('print(x)', { args: { conversation }, as: 'bob' })).text).toContain('no such conversation');
  expect((await one.run('print(x)', { args: { conversation: 'main' } })).text).toContain('no such conversation');
  expect((await one.post('tools/list', {})).tools[0].inputSchema.properties).toHaveProperty('conversation');

  const [a, b] = await Promise.all([0, 1].map(() => officialClient(2025, ENDPOINT, { fetch: replicas.fetch })));
  await a.run('y = 7');
  expect([await a.run('print(y)'), await b.run('print(y)')]).toEqual(['7', expect.stringContaining('NameError')]);
});

test('no workspace may hold the store, by any name', async () => {
  const [folder, other] = [folderWith(), folderWith({ 'a.txt': 'A' })];
  const [location, link] = [join(folder, 'data/runs.db'), join(other, 'link')];
  symlinkSync(folder, link);
  for (const options of [{ workingDirectory: link }, { sandboxPolicy: { workspaceRoot: folder } }])
    await expect(service(location, runtime, [], options)).rejects.toThrow('inside the workspace');
  const workingDirectory = (tenant) => (tenant === 'bob' ? folder : other);
  const { run } = await service(join(link, 'data/runs.db'), runtime, [], { workingDirectory });
  expect((await run('open("data/runs.db", "rb").read()', { as: 'bob' })).text).toContain(
    'workspace folder cannot be used',
  );
  expect((await run('print(open("a.txt").read())')).text).toBe('A');
});

test('the tenant reaches tools, hooks and the scope, and the log holds no secret', async () => {
  const seen = [];
  const { run, logs } = await alone([readTool('me', (_, { locals }) => locals.tenant), readTool('admin', () => 1)], {
    authenticate: ({ headers }) => ({ tenant: headers.get('authorization').slice(7), token: 'SECRET' }),
    policy: ({ locals }) => seen.push(locals.token) && 'allow',
    scope: (tenant) => (tenant === 'a/b c' ? {} : { deny: ['admin'] }),
  });
  expect((await run('print(await tools.me(), await tools.admin()) # SECRET', { as: 'a/b c' })).text).toBe('a/b c 1');
  expect((await run('await tools.admin()')).isError).toBe(true);
  expect(new Set(seen)).toEqual(new Set(['SECRET']));
  await expect.poll(() => logs).toHaveLength(2);
  expect(logs[0]).toMatchObject({ method: 'tools/call', tenant: 'a/b c', status: 200, outcome: 'done' });
  expect(JSON.stringify(logs)).not.toContain('SECRET');
});

test.each([
  [400, { body: '{"jsonrpc":' }],
  [400, { body: '[]' }],
  [400, { body: '{}' }],
  [400, { key: 'k'.repeat(256) }],
  [401, { headers: { authorization: '' } }],
  [403, { headers: { origin: 'https://other.example' } }],
  [403, { headers: { origin: 'null' } }],
  [403, { headers: { host: 'other.example' } }],
  [404, { headers: { 'mcp-session-id': 'made-up' } }],
  [413, { args: { description: 'x'.repeat(2000) } }],
  [415, { headers: { 'content-type': 'text/plain' } }],
  [200, { headers: { host: 'tools.example:8443', origin: 'https://tools.example' } }],
])('status %i, case %#', async (status, options) => {
  const { run } = await alone([], { maxBodyBytes: 2000, url: 'https://tools.example/mcp' });
  expect((await run('1', options)).status).toBe(status);
});

test('overload is refused at once: 429 for a tenant, and 503 for the server', async () => {
  const [finish, started] = [deferred(), []];
  const { run } = await alone([readTool('wait', () => started.push(1) && finish.promise)], {
    maxRuns: 3,
    maxTenantRuns: 2,
  });
  const burst = [1, 2, 3].map(() => run('await tools.wait()'));
  const refused = await Promise.race(burst);
  expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '1']);
  burst.push(run('await tools.wait()', { as: 'bob' }));
  await expect.poll(() => started, { timeout: 20_000 }).toHaveLength(3);
  expect((await run('1', { as: 'eve' })).status).toBe(503);
  finish.resolve(1);
  await Promise.all(burst);
  expect((await run('1')).status).toBe(200);
});

test('a dropped connection cancels a call, unless its client can retry', async () => {
  let [drop, cancelled, finish] = [new AbortController(), deferred(), deferred()];
  const wait = effectTool('wait', (_, { signal }) => {
    drop.abort();
    return Promise.race([finish.promise, untilCancelled(signal).catch(cancelled.resolve)]);
  });
  const { run } = await alone([wait]);
  await run('await tools.wait()', { signal: drop.signal }).catch(() => {});
  await cancelled.promise;

  drop = new AbortController();
  await run('print(await tools.wait())', { signal: drop.signal, key: 'k' }).catch(() => {});
  finish.resolve('finished');
  expect((await run('print(await tools.wait())', { key: 'k' })).text).toBe('finished');
});

test('with no key, an approved call is still cancelled by a dropped connection, and by a drain', async () => {
  let [waiting, cancelled] = [deferred(), deferred()];
  const { paid, refund } = refunds();
  const wait = readTool(
    'wait',
    (_, { signal }) => waiting.resolve() ?? untilCancelled(signal).finally(cancelled.resolve),
  );
  const { run, answer, handler } = await alone([refund, wait]);
  const code = 'await tools.refund(n=1)\nawait tools.wait()\nawait tools.refund(n=2)';
  const drop = new AbortController();
  answer(await run(code), { signal: drop.signal }).catch(() => {});
  await waiting.promise;
  drop.abort();
  await cancelled.promise;

  waiting = deferred();
  const answering = answer(await run(code));
  await waiting.promise;
  await handler.close();
  expect((await answering).text).toContain('(do not repeat), 1: refund({"n":1})');
  expect(paid).toEqual([{ n: 1 }, { n: 1 }]);
});

test('a 2025 client cancels by notification', async () => {
  const [cancel, cancelled] = [new AbortController(), deferred()];
  const { fetch } = await alone([
    readTool('wait', (_, { signal }) => cancel.abort() ?? untilCancelled(signal).catch(cancelled.resolve)),
  ]);
  const { run } = await officialClient(2025, ENDPOINT, { fetch });
  await expect(run('await tools.wait()', {}, { signal: cancel.signal })).rejects.toThrow();
  await cancelled.promise;
});

test('a drain hands a long run over, and another replica finishes it', async () => {
  const [paid, looking, location] = [[], deferred(), await sqlite.create()];
  const pay = effectTool('pay', ({ n }) => paid.push(n));
  const one = await service(location, runtime, [
    pay,
    readTool('look', (_, { signal }) => looking.resolve() ?? untilCancelled(signal)),
  ]);
  const code = 'await tools.pay(n=1)\nawait tools.look()\nprint(await tools.pay(n=2))';
  const running = one.run(code, { key: 'k' });
  await looking.promise;
  await one.handler.close();
  expect([
    (await running).status,
    (await one.run('1')).status,
    (await one.fetch('http://localhost/healthz')).status,
  ]).toEqual([503, 503, 503]);
  const two = await service(location, runtime, [pay, readTool('look', () => 1)]);
  expect([(await two.run(code, { key: 'k' })).text, paid]).toEqual(['2', [1, 2]]);
});

test("a store's fault is a 503, whose cause is only in the log", async () => {
  const wrap = (store) => ({ ...store, create: () => Promise.reject(new StoreError('db.internal is full')) });
  const { run, logs } = await alone([], { wrap });
  const { status, error } = await run('1');
  expect([status, error.message]).toEqual([503, expect.not.stringContaining('db.internal')]);
  await expect.poll(() => logs).toMatchObject([{ level: 'error', status: 503, error: 'db.internal is full' }]);
});

test("with no OpenTelemetry SDK, a client's traceparent still reaches the server behind", async () => {
  const { url } = await httpServer({ 'tools/call': ({ _meta }) => ({ content: [text(_meta.traceparent)] }) });
  const { mcp } = await connected(runtime, { web: { url } });
  const { run } = await alone(mcp.tools);
  const traceparent = `00-${'a'.repeat(32)}-${'b'.repeat(16)}-01`;
  for (const options of [{ headers: { traceparent } }, { params: { _meta: { traceparent } } }])
    expect((await run('print(await tools.web__reply())', options)).text).toBe(traceparent);
});

test.each(['server/discover', 'tools/list'])('%s logs what a scope threw, and does not show it', async (method) => {
  const scope = () => JSON.parse('private');
  const { post, logs } = await service(':memory:', runtime, [], { scope });
  expect(await post(method, {})).toMatchObject({
    status: 500,
    error: { message: expect.not.stringContaining('private') },
  });
  await expect.poll(() => logs).toMatchObject([{ level: 'error', error: expect.stringContaining('private') }]);
});
