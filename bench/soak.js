// Many runs at once, one in ten of them faulty. `npm run soak -- 0.02` does a fiftieth of the work.
// `npm run soak -- service` soaks the HTTP service instead.

import { deepEqual, equal, ok } from 'node:assert/strict';
import { mkdtempSync, readdirSync, rmdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createRuntime } from '../dist/index.js';
import { figure, heading, row } from './measure.js';
import { measureNeighbours } from './neighbours.js';
import { descendants } from './processes.js';
import { heldMegabytes, LANGUAGES } from './shared.js';

if (process.argv[2] === 'service') await import('./service/soak.js').then(() => process.exit());

const AT_ONCE = 16;
const share = Number(process.argv[2] ?? 1);
const FAULTS = [
  ['exception', 'raise ValueError', 'throw new Error()'],
  ['worker-exit', 'import os\nos._exit(1)', 'process.reallyExit(1)'],
  ['abort', 'await tools.cancel()', 'await tools.cancel()'],
  ['invalid-output', 'return {1}', 'return new Set()'],
  ['output-limit', 'while True: print("x" * 9999)', 'for (;;) console.log("x".repeat(9999))'],
  ['timeout', 'while True: pass', 'for (;;);'],
];
const GOOD = [
  undefined,
  'n = await tools.give()\nopen("file", "w").close()\nprint(n)\nreturn n * 2',
  'const n = await tools.give(); require("fs").writeFileSync("file", ""); console.log(n); return n * 2',
];

async function runOne(runtime, number) {
  const [kind, ...programs] = number % 10 === 0 ? FAULTS[(number / 10) % FAULTS.length] : GOOD;
  const caller = new AbortController();
  const functions = { give: () => number, cancel: () => new Promise(() => caller.abort()) };
  const { error, value, logs } = await runtime.run(
    runtime.resolve({
      program: programs[runtime.language === 'python' ? 0 : 1],
      bindings: [{ global: 'tools', functions }],
      signal: caller.signal,
      timeoutMs: kind === 'timeout' ? 100 : undefined,
    }),
  );
  equal(error?.kind, kind, error?.message);
  if (!kind) deepEqual([value, logs], [number * 2, [String(number)]]);
}

async function runMany(runtime, count) {
  let next = 0;
  await Promise.all(
    Array.from({ length: AT_ONCE }, async () => {
      while (next < count) await runOne(runtime, ++next);
    }),
  );
  return heldMegabytes();
}

const temporary = mkdtempSync(join(tmpdir(), 'soak-'));
process.env.TMPDIR = temporary;
const descriptors = () => readdirSync('/proc/self/fd').length;
// The first runtime opens what Node then keeps for good.
await (await createRuntime({ language: 'python' })).dispose();
const [processesBefore, descriptorsBefore] = [descendants(process.pid), descriptors()];

heading(`Soak, ${AT_ONCE} at a time`, ['backend', 'runs', 'runs a second', 'host MB after a fifth', 'at the end']);
for (const [backend, full] of Object.entries({ cpython: 20_000, node: 4000, pyodide: 400 })) {
  const runtime = await createRuntime({ language: LANGUAGES[backend], backend, maxOutputBytes: 50_000 });
  const fifth = Math.ceil((full * share) / 5);
  const started = performance.now();
  const [early, late] = [await runMany(runtime, fifth), await runMany(runtime, fifth * 4)];
  row(backend, fifth * 5, figure((fifth * 5000) / (performance.now() - started)), figure(early), figure(late));
  await runtime.dispose();
  ok(late < early + 3, 'the host grew');
  deepEqual([descendants(process.pid), readdirSync(temporary)], [processesBefore, []]);
  await new Promise(setImmediate);
  ok(descriptors() <= descriptorsBefore, 'descriptors were left open');
}
await measureNeighbours(share);
deepEqual([descendants(process.pid), readdirSync(temporary)], [processesBefore, []]);
rmdirSync(temporary);
console.log('\nEvery answer was right, and no process, descriptor or temporary file is left.');
