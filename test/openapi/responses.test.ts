import { expect, test } from 'vitest';
import { connectOpenApi } from '../../src/openapi.js';
import { loopback } from '../support/loopback.js';
import { api, documentOf } from '../support/openapi.js';

const spec = documentOf({ '/x': { get: { operationId: 'read' }, post: { operationId: 'write' } } });
const inTurn =
  (...replies) =>
  (_, response) => {
    const [status, headers, body] = replies.length > 1 ? replies.shift() : replies[0];
    response.writeHead(status, headers).end(body);
  };
const json = { 'content-type': 'application/problem+json' };

test.each([
  [json, '{"id":9007199254740993}', { id: 9007199254740993n }],
  [json, '{"cut', '{"cut'],
  [json, '', null],
  [{ 'content-type': 'text/plain; charset=iso-8859-1' }, Buffer.of(233), 'é'],
  [{ 'content-type': 'text/plain' }, Buffer.of(233), Buffer.of(233)],
  [{ 'content-type': 'application/pdf' }, '%PDF', Buffer.from('%PDF')],
])('a body of %j loses nothing', async (headers, body, value) => {
  expect(await (await api(spec, inTurn([200, headers, body]))).call('read')).toEqual(value);
});

test('a read is tried again on 429 and 503, when the server says', async () => {
  const past = { 'retry-after': new Date(0).toUTCString() };
  const { call, requests } = await api(spec, inTurn([429, { 'retry-after': '1' }], [503, past], [200, json, '7']));
  const start = performance.now();
  expect([await call('read'), requests.length]).toEqual([7, 3]);
  expect(performance.now() - start).toBeGreaterThan(990);
});

test.each([
  ['read', 503, '0', 4],
  ['read', 429, '3600', 1],
  ['read', 500, '0', 1],
  ['write', 429, '0', 1],
  ['write', 503, '0', 1],
])('a %s that gets %i with Retry-After %s is sent %i times', async (id, status, wait, times) => {
  const { call, requests } = await api(spec, inTurn([status, { ...json, 'retry-after': wait }, '{"a":1}']));
  await expect(call(id)).rejects.toMatchObject({ name: 'Error', data: { status, body: { a: 1 } } });
  expect(requests.length).toBe(times);
});

test('a cancelled read stops waiting', async () => {
  const caller = new AbortController();
  const { call } = await api(spec, (_, response) =>
    response.writeHead(429, { 'retry-after': '59' }).end(() => setTimeout(() => caller.abort(), 20)),
  );
  await expect(call('read', {}, { signal: caller.signal })).rejects.toMatchObject({ name: 'AbortError' });
});

test.each([
  ['before the status', (_, response) => response.destroy()],
  ['in the body', (_, response) => response.writeHead(200).write('{', () => response.destroy())],
  ['at a gateway', inTurn([504])],
])("a connection that breaks %s makes a write's outcome unknown", async (_, answer) => {
  const { call, requests } = await api(spec, answer);
  await expect(call('write')).rejects.toMatchObject({ name: 'OutcomeUnknownError' });
  expect(requests.length).toBe(1);
  await expect(call('read')).rejects.toMatchObject({ name: 'Error' });
});

test('a write to a server that is down has not happened', async () => {
  const { call, close } = await api(spec);
  close();
  await expect(call('write')).rejects.toMatchObject({
    name: 'Error',
    message: expect.stringContaining('Nothing was sent'),
  });
});

test('headers follow a redirect within the origin, and never to another', async () => {
  const other = await loopback(() => 'there');
  const answer = inTurn([301, { location: '/moved' }], [302, { location: other.url }]);
  const { call, requests } = await api(spec, answer, { headers: { 'x-key': 'k' } });
  expect(await call('read')).toBe('there');
  expect([...requests, ...other.requests].map(({ headers }) => headers['x-key'])).toEqual(['k', 'k', undefined]);
});

test("an operation's own server gets no headers", async () => {
  const [home, other] = [await loopback(() => 1), await loopback(() => 2)];
  const servers = [{ url: 'http://127.0.0.1:{port}/v2', variables: { port: { default: new URL(home.url).port } } }];
  const paths = { '/a': { get: {} }, '/b': { get: { servers: [{ url: other.url }] } } };
  const { tools } = await connectOpenApi({
    name: 'api',
    spec: documentOf(paths, { servers }),
    headers: { 'x-key': 'k' },
  });
  for (const tool of tools.visible()) await tool.execute({}, new AbortController());
  const seen = [...home.requests, ...other.requests].map(({ url, headers }) => [url, headers['x-key']]);
  expect(seen).toEqual([
    ['/v2/a', 'k'],
    ['/b', undefined],
  ]);
});

test.each([
  [303, ['POST', 'GET'], 7],
  [307, ['POST', 'POST'], 7],
  [301, ['POST'], 'Error'],
  [302, ['POST'], 'OutcomeUnknownError'],
])('a write that is redirected with %i never passes for one that was made', async (status, methods, outcome) => {
  const { call, requests } = await api(spec, inTurn([status, { location: '/y' }], [200, json, '7']));
  expect([await call('write').catch(({ name }) => name), requests.map(({ method }) => method)]).toEqual([
    outcome,
    methods,
  ]);
});

test.each([
  ['text/csv', 'text/csv; charset=windows-1252', [0x80, 0xe9], '€é', 0],
  ['text/csv', 'text/csv; charset=utf-16', [0xfe, 0xff, 0, 0xe9], 'é', 0],
  ['text/csv', 'text/csv', [0xff, 0xfe, 0xe9, 0], 'é', 0],
  ['text/csv; charset=Shift_JIS', 'text/csv', [0x93, 0xfa], '日', 0],
  ['text/csv', 'text/csv', [0x80, 0xe9, 0x81], '€é\x81', 1],
  ['text/html', 'application/zip', [0x50, 0, 0xe9], Buffer.of(0x50, 0, 0xe9), 0],
])('a body that is declared as %s, and comes as %s, is read whole', async (declared, type, bytes, text, guesses) => {
  const get = { responses: { 200: { content: { [declared]: {} } } } };
  const { call } = await api(
    documentOf({ '/x': { get } }),
    inTurn([200, { 'content-type': type }, Buffer.from(bytes)]),
  );
  const notes = [];
  expect(await call('get_x', {}, { note: (note) => notes.push(note) })).toEqual(text);
  expect(notes.filter((note) => note.includes('encoding'))).toEqual(
    Array(guesses).fill(expect.stringContaining('read as Windows-1252')),
  );
});
