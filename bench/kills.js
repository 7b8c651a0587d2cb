// Kills real hosts of durable batches at random moments, and stops some until others have taken over.
// `node bench/kills.js STORE [KILLS]`. At the end, no effect may have happened twice or gone unreported.

import { deepEqual, ok } from 'node:assert/strict';
import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createRuntime, PtcExecutor } from '../dist/index.js';
import { openStore } from '../dist/store.js';
import { callsOf } from './shared.js';

const LEASE_MS = 10_000;
const STALL_EVERY = 25;
const code = `import uuid
for n in range(4):
    seen = await asyncio.gather(tools.look(), tools.look())
    await tools.pay(key=str(uuid.uuid4()), seen=seen, asks=n == 2)`;

/** Takes each batch to its end, approving whatever it asks. */
async function finishAll(location, ledger, ids, onCall = () => {}) {
  const tool = (name, execute, extra) => ({ name, description: '', parameters: {}, execute, ...extra });
  async function pay({ key }) {
    await sleep(Math.random() * 3);
    appendFileSync(ledger, `${key}\n`);
    await sleep(Math.random() * 3);
  }
  const tools = [
    tool('look', () => sleep(Math.random() * 10, Math.random()), { isConcurrencySafe: true }),
    tool('pay', pay, { hasEffects: true, needsApproval: ({ asks }) => asks }),
  ];
  const [ptcRuntime, store] = await Promise.all([createRuntime({ language: 'python' }), openStore(location)]);
  const executor = new PtcExecutor({ ptcRuntime, tools, store, approve: () => 'pause' });
  async function finish(id) {
    let batch = await executor.execute({ agent: id, id, calls: callsOf(code) });
    while (batch.status === 'paused') {
      batch = await executor.resume({ agent: id, id, decisions: { [batch.approvals[0].id]: true } });
    }
    return batch.results[0].run;
  }
  executor.on('tool/ptc-dispatch-start', onCall);
  const runs = [];
  for (let at = 0; at < ids.length; at += 20) runs.push(...(await Promise.all(ids.slice(at, at + 20).map(finish))));
  await Promise.all([ptcRuntime.dispose(), store.close()]);
  return runs;
}

async function main(location, kills) {
  const folder = mkdtempSync(join(tmpdir(), 'kills-'));
  const ledger = join(folder, 'ledger');
  const [all, cooling, stalled] = [[], [], []];
  for (let round = 0; round < kills + stalled.length; round++) {
    const lapsed = cooling.splice(0, cooling.filter(({ at }) => at + LEASE_MS < Date.now()).length);
    const fresh = [randomUUID(), randomUUID()];
    const ids = [...fresh, ...lapsed.flatMap((each) => each.ids)];
    all.push(...fresh);
    const host = fork(new URL(import.meta.url), ['--host', location, ledger, ...ids]);
    const exited = once(host, 'exit');
    // Counting its calls, and not time, spreads the kills over its work on a machine of any speed.
    let calls = Math.random() * 25;
    await Promise.race([new Promise((resolve) => host.on('message', () => calls-- < 1 && resolve())), exited]);
    await sleep(Math.random() * 10);
    const stalls = round % STALL_EVERY === STALL_EVERY - 1;
    host.kill(stalls ? 'SIGSTOP' : 'SIGKILL');
    // A process that is stopped inside a commit holds SQLite's lock, which nobody can take over.
    const blocks = stalls && !(await canWrite(location));
    if (stalls) stalled.push(sleep(blocks ? 0 : 1.5 * LEASE_MS).then(() => host.kill('SIGCONT') && exited));
    cooling.push({ at: Date.now(), ids: ids.filter((id) => fresh.includes(id) || Math.random() < 0.6) });
  }
  await Promise.all(stalled);
  const runs = await finishAll(location, ledger, all);
  const effects = readFileSync(ledger, 'utf8').trim().split('\n');
  const payments = runs.flatMap(({ calls }) => calls.filter(({ name }) => name === 'pay'));
  const keys = (status) => new Set(payments.flatMap((call) => (call.status === status ? call.arguments.key : [])));
  const [happened, completed, unknown] = [new Set(effects), keys('completed'), keys('unknown')];
  ok(happened.size === effects.length, 'an effect happened twice');
  deepEqual(
    effects.filter((key) => !completed.has(key) && !unknown.has(key)),
    [],
    'an effect went unreported',
  );
  deepEqual(
    [...completed].filter((key) => !happened.has(key)),
    [],
    'a reported effect never happened',
  );
  deepEqual(
    runs.filter(({ failure }) => failure && failure.kind !== 'interrupted'),
    [],
  );
  console.log(`${kills} kills and ${stalled.length} stalls, ${runs.length} batches, ${effects.length} effects.`);
  console.log(`None happened twice or went unreported. ${unknown.size} calls were listed as unknown.`);
  rmSync(folder, { recursive: true });
}

async function canWrite(location) {
  const store = await openStore(location);
  return store
    .sweep()
    .then(
      () => true,
      () => false,
    )
    .finally(() => store.close());
}

const [first, ...rest] = process.argv.slice(2);
if (first === '--host') await finishAll(rest[0], rest[1], rest.slice(2), () => process.send('call'));
else await main(first, Number(rest[0] ?? 500));
process.exit();
