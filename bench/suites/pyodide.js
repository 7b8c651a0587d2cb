import { loadPyodide } from 'pyodide';
import { createRuntime } from '../../dist/index.js';
import { compare, heading } from '../measure.js';
import { harnessPython } from '../peers.js';
import { runner, SHAPES, workloads } from '../workloads.js';

const runtime = await createRuntime({ language: 'python', backend: 'pyodide' });
const [ours, harness] = [runner(runtime), runner(await harnessPython())];
const pair = { ours: ours('return 1'), '`loadPyodide` for each run': async () => (await loadPyodide()).runPython('1') };

heading(`Pyodide (Python ${runtime.backendVersion}), a fresh environment for each run`);
await compare('`return 1`, from idle', pair, { expected: 1, rounds: 7, pauseMs: 1200 });
await compare('`return 1`, 12 runs back to back', pair, { expected: 1, rounds: 1, burst: 12, pauseMs: 1200 });
const ofOneAgent = { ...pair, ours: runner(runtime, { agent: {} })('return 1') };
await compare('the same, for one agent', ofOneAgent, { expected: 1, rounds: 1, burst: 12, pauseMs: 1200 });
for (const [name, { python, expected }, { alone }] of [['10 calls, from idle', workloads.tenCalls, {}], ...SHAPES]) {
  await compare(
    name,
    { ours: ours(python), 'Harness, on CPython': !alone && harness(python) },
    { expected, rounds: 3, pauseMs: 1000 },
  );
}
process.exit();
