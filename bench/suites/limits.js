import { equal } from 'node:assert/strict';
import { createRuntime } from '../../dist/index.js';
import { compare, figure, heading, row } from '../measure.js';
import { pythonBin } from '../peers.js';
import { LANGUAGES } from '../shared.js';
import { STUBBORN } from '../stubborn.js';
import { runner, workloads } from '../workloads.js';

const TIMEOUT_MS = 300;
const bindings = [{ global: 'tools', functions: { echo: () => null } }];
const runtimes = [];
for (const [backend, language] of Object.entries(LANGUAGES))
  runtimes.push(await createRuntime({ language, backend, pythonBin, retainState: true }));

async function lateness(runtime, source) {
  const stateOwner = {};
  const run = (program, timeoutMs) => runtime.run(runtime.resolve({ program, bindings, stateOwner, timeoutMs }));
  await run('1');
  const started = performance.now();
  const { error } = await run(source[runtime.language === 'python' ? 0 : 1], TIMEOUT_MS);
  equal(error.kind, 'timeout');
  return performance.now() - started - TIMEOUT_MS;
}

heading('Milliseconds from the deadline until the process is gone, worst of 3', [
  'program',
  ...runtimes.map(({ backend }) => backend),
]);
for (const [name, source] of Object.entries(STUBBORN)) {
  const cells = [];
  for (const runtime of runtimes) {
    const isAbsent = name === 'threads' && runtime.backend === 'pyodide';
    const late = () => lateness(runtime, source);
    cells.push(isAbsent ? 'has none' : figure(Math.max(await late(), await late(), await late())));
  }
  row(name, ...cells);
}

heading('Ten times the data');
for (const runtime of runtimes) {
  const perRow = (workload) => async () => (await runner(runtime)(workload[runtime.language])()) / workload.expected;
  const contenders = {
    ours: perRow(workloads.rowsInAndOut),
    'the same with 20 MB': perRow(workloads.manyRowsInAndOut),
  };
  await compare(`${runtime.backend}: 2 MB in and out`, contenders, { expected: 1, rounds: 3, pauseMs: 1000 });
}
process.exit();
