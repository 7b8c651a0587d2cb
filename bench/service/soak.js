// Three replicas on one Postgres, which are killed, drained and restarted under their clients.
// `npm run soak -- service 0.05` does a twentieth of the work. Postgres's programs must be on the PATH.

import { deepEqual, equal, match, ok } from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { figure, heading, row } from '../measure.js';
import { fromRoot } from '../shared.js';
import { answering, runCode, startReplica } from './replica.js';

const RUNS = Math.ceil(10_000 * Number(process.argv[3] ?? 1));
const [TENANTS, AT_ONCE, UPSET_MS, PATIENCE_MS] = [200, 16, 3000, 120_000];
const folder = mkdtempSync(join(tmpdir(), 'soak-'));
const [postgres, effects, jwks] = [fromRoot('.ci/postgres'), join(folder, 'effects'), join(folder, 'keys.json')];
const counts = { paused: 0, retries: 0, interrupted: 0, SIGKILL: 0, SIGTERM: 0 };

const { publicKey, privateKey } = await generateKeyPair('ES256');
writeFileSync(jwks, JSON.stringify({ keys: [await exportJWK(publicKey)] }));
const sign = (sub) =>
  new SignJWT({ sub, iss: 'soak', aud: 'soak' })
    .setExpirationTime('1d')
    .setProtectedHeader({ alg: 'ES256' })
    .sign(privateKey);
const tokens = await Promise.all(Array.from({ length: TENANTS }, (_, index) => sign(`t${index}`)));

const store = (await execa(postgres, ['start', folder])).stdout;
process.once('SIGINT', () => process.exit(1));
process.once('exit', (code) => {
  execFileSync(postgres, ['stop', folder]);
  if (code === 0) rmSync(folder, { recursive: true });
  else console.error(`The logs are in ${folder}.`);
});
const log = openSync(join(folder, 'replicas.log'), 'a');
const flags = ['--store', store, '--jwks', jwks, '--issuer', 'soak', '--audience', 'soak', '--drain', '20ms'];
const start = () => startReplica(flags, { EFFECTS: effects }, log);
const replicas = await Promise.all([start(), start(), start()]);

/** Sends a request to any replica until one answers it. */
async function persist(send, onRetry) {
  for (const deadline = performance.now() + PATIENCE_MS; performance.now() < deadline; await sleep(100)) {
    const replica = replicas[Math.floor(Math.random() * replicas.length)];
    if (replica === undefined) continue;
    const reply = await send(replica.url).catch(() => undefined);
    if (reply && ![429, 503].includes(reply.status)) return reply;
    counts.retries++;
    onRetry();
  }
  throw new Error('A request was never answered.');
}

/** The lines that must be in the file of effects, and those that may be. */
const [certain, possible] = [new Set(), new Set()];

async function runOne(n, onRetry) {
  const index = n % TENANTS;
  const [tenant, token, stranger] = [`t${index}`, tokens[index], tokens[(index + 1) % TENANTS]];
  // Every tenant uses the same keys.
  const round = Math.floor(n / TENANTS);
  const [pauses, approves, attaches] = [(n + round) % 5 === 0, n % 3 > 0, n % 7 === 0];
  const code = [
    `account, paid = await tools.account(), await tools.pay(n=${n})`,
    pauses && `try: paid += await tools.refund(n=${n})\nexcept ToolCallError: pass`,
    attaches && 'attach(account.encode(), "account.txt")',
    'print(account, paid)',
  ]
    .filter(Boolean)
    .join('\n');
  const send = (params, as = token) =>
    persist((url) => runCode(url, as, code, { key: `run-${round}`, ...params }), onRetry);
  let reply = await send();
  if (reply.result?.resultType === 'input_required') {
    counts.paused++;
    const answers = answering(reply.result, approves ? 'accept' : 'decline');
    equal((await send(answers, stranger)).error?.code, -32602);
    reply = await send(answers);
  }
  ok(reply.result?.content, JSON.stringify(reply));
  const { content, isError } = reply.result;
  const lines = [`pay ${n} ${tenant}`, ...(pauses && approves ? [`refund ${n} ${tenant}`] : [])];
  for (const line of lines) (isError ? possible : certain).add(line);
  if (isError) {
    // Its replica died during an effect. The right answer says so, and names the call.
    counts.interrupted++;
    return match(
      content.map(({ text }) => text).join('\n'),
      new RegExp(`interrupted.*Outcome unknown.*(pay|refund)\\(\\{"n":${n}\\}`, 's'),
    );
  }
  equal(content[0].text.split('\n')[0], `account of ${tenant} ${n * lines.length}`);
  if (!attaches) return;
  const { search } = new URL(content.find(({ type }) => type === 'resource_link').uri);
  const download = async (url, as) => {
    const response = await fetch(url + search, { headers: { authorization: `Bearer ${as}` } });
    return { status: response.status, text: await response.text() };
  };
  equal((await persist((url) => download(url, token), onRetry)).text, `account of ${tenant}`);
  equal((await persist((url) => download(url, stranger), onRetry)).status, 404);
}

let next = 0;
/** A run that has to retry may wait ten seconds for a lease, so another starts beside it. */
async function runUpTo(last) {
  const running = [];
  const client = async () => {
    while (next < last) await new Promise((free) => running.push(runOne(next++, free).then(free)));
  };
  await Promise.all(Array.from({ length: AT_ONCE }, client));
  await Promise.all(running);
  return Number((await runCode(replicas[0].url, tokens[0], 'print(await tools.megabytes())')).result.content[0].text);
}

/** The first replica is spared, so that its memory can be watched. */
async function upset() {
  let hasRestarted = false;
  for (let turn = 0; next < RUNS || turn < 2 || !hasRestarted; turn++) {
    await sleep(UPSET_MS);
    const [index, signal] = [1 + ((turn >> 1) % 2), turn % 2 ? 'SIGTERM' : 'SIGKILL'];
    const exit = await replicas[index].stop(signal);
    replicas[index] = undefined;
    deepEqual(exit, signal === 'SIGTERM' ? [0, null] : [null, signal]);
    counts[signal]++;
    replicas[index] = await start();
    if (hasRestarted || next < RUNS / 2) continue;
    await execa(postgres, ['restart', folder]);
    hasRestarted = true;
  }
}

const [startedAt, upsetting] = [performance.now(), upset()];
const [early, late] = [await runUpTo(Math.ceil(RUNS / 5)), await runUpTo(RUNS)];
const seconds = (performance.now() - startedAt) / 1000;
await upsetting;
await Promise.all(replicas.map((replica) => replica.stop('SIGTERM')));

const made = readFileSync(effects, 'utf8').trim().split('\n');
const distinct = new Set(made);
heading('Service soak', [
  'runs',
  'seconds',
  'paused',
  'killed',
  'drained',
  'retries',
  'ended as unknown',
  'effects',
  'MB after a fifth',
  'at the end',
]);
row(
  RUNS,
  figure(seconds),
  counts.paused,
  counts.SIGKILL,
  counts.SIGTERM,
  counts.retries,
  counts.interrupted,
  made.length,
  figure(early),
  figure(late),
);
equal(distinct.size, made.length, 'an effect happened twice');
deepEqual(
  [...certain].filter((line) => !distinct.has(line)),
  [],
  'effects are missing',
);
deepEqual(
  made.filter((line) => !certain.has(line) && !possible.has(line)),
  [],
  'effects were not asked for',
);
ok(late < early + 5, 'the replica grew');
console.log('\nEvery answer was right, no effect happened twice, and no tenant reached what was not its own.');
