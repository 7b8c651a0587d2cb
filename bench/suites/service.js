// `serve --http` against the bare library. With POLYPTC_TEST_POSTGRES, on that database too.

import { equal } from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createRuntime, PtcExecutor } from '../../dist/index.js';
import { createMcpHandler } from '../../dist/mcp.js';
import { openStore } from '../../dist/store.js';
import { figure, heading, medianAndP99, row } from '../measure.js';
import { answering, runCode, startReplica } from '../service/replica.js';
import tools from '../service/tools.js';
import { callsOf } from '../shared.js';

const [AT_ONCE, WARM_MS, MEASURE_MS] = [16, 3000, 4000];
const CODE = 'print(sum([await tools.echo(n=n) for n in range(10)]))';
const folder = mkdtempSync(join(tmpdir(), 'bench-'));
const ptcRuntime = await createRuntime({ language: 'python' });

/** Runs a second, with each client sending its next as soon as it has an answer. */
async function rate(run, ms) {
  const startedAt = performance.now();
  let done = 0;
  const client = async () => {
    for (; performance.now() - startedAt < ms; done++) equal((await run()).content[0].text, '45');
  };
  await Promise.all(Array.from({ length: AT_ONCE }, client));
  return (1000 * done) / (performance.now() - startedAt);
}

/** Sends requests at a fixed rate, whatever comes back. */
async function flood(send, perSecond) {
  const [startedAt, sent, refusals] = [performance.now(), [], []];
  async function one() {
    const sentAt = performance.now();
    const { status, result } = await send();
    if (status === 429 || status === 503) refusals.push(performance.now() - sentAt);
    else equal(result.content[0].text, '45');
  }
  for (let ms = 0; ms < MEASURE_MS; ms = performance.now() - startedAt) {
    while (sent.length < (ms * perSecond) / 1000) sent.push(one());
    await sleep(2);
  }
  await Promise.all(sent);
  return {
    good: (1000 * (sent.length - refusals.length)) / (performance.now() - startedAt),
    refusalMs: refusals.length > 0 ? medianAndP99(refusals) : 'none',
  };
}

const executor = new PtcExecutor({ ptcRuntime, tools });
const calls = callsOf(CODE);
const bare = async () => (await executor.execute({ calls, sideBySide: true })).results[0];
await rate(bare, WARM_MS);

const columns = [
  'store',
  'library, runs/s',
  'HTTP, runs/s',
  'HTTP / library',
  'good at twice that, runs/s',
  'refusal, ms (p99)',
];
heading(`A program with ten calls, ${AT_ONCE} at a time`, columns);
for (const [name, store] of Object.entries({
  SQLite: join(folder, 'runs.db'),
  Postgres: process.env.POLYPTC_TEST_POSTGRES,
})) {
  if (store === undefined) continue;
  const replica = await startReplica(['--store', store], { POLYPTC_TOKEN: 'token' });
  const send = () => runCode(replica.url, 'token', CODE, { key: randomUUID() });
  const served = async () => (await send()).result;
  await rate(served, WARM_MS);
  const [library, http] = [await rate(bare, MEASURE_MS), await rate(served, MEASURE_MS)];
  const { good, refusalMs } = await flood(send, 2 * http);
  row(name, figure(library), figure(http), figure(http / library), figure(good), refusalMs);
  await replica.stop('SIGTERM');
}

const store = await openStore(':memory:');
let writes = 0;
const counting = ['create', 'claim', 'release', 'renew', 'update', 'append', 'decide', 'keep'].map((name) => [
  name,
  (...args) => ++writes && store[name](...args),
]);
const handler = createMcpHandler({
  ptcRuntime,
  tools,
  store: { ...store, ...Object.fromEntries(counting) },
  authenticate: () => 'tenant',
});
const server = createServer(toNodeHandler(handler)).listen(0, '127.0.0.1');
await once(server, 'listening');
const url = `http://127.0.0.1:${server.address().port}/mcp`;
await runCode(url, '', '0');
heading("The store's writes", ['run', 'commits']);
for (const [name, code] of [
  ['ten reads', CODE],
  ['one effect', 'await tools.pay(n=1)'],
  ['ten effects, in turn', 'for n in range(10): await tools.pay(n=n)'],
  ['one effect that waits for approval', 'await tools.refund(n=1)'],
]) {
  writes = 0;
  let { result } = await runCode(url, '', code, { key: name });
  if (result.requestState) ({ result } = await runCode(url, '', code, { key: name, ...answering(result, 'accept') }));
  equal(result.isError, false);
  row(name, writes);
}
await Promise.all([handler.close(), ptcRuntime.dispose()]);
rmSync(folder, { recursive: true });
process.exit();
