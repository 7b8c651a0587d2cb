import { execa } from 'execa';
import { createRuntime } from '../../dist/index.js';
import { compare, heading } from '../measure.js';
import { harnessPython, monty, pythonBin } from '../peers.js';
import { runner, SHAPES, workloads } from '../workloads.js';

const runtime = await createRuntime({ language: 'python', backend: 'cpython', pythonBin });
const [ours, harness, inMonty] = [runner(runtime), runner(await harnessPython()), await monty()];
const forMonty = [workloads.one, workloads.tenCalls, workloads.sequence, workloads.rowsIn, workloads.loop];
const plain = (program) => async () =>
  Number((await execa(pythonBin, ['-c', program.replace(/^return (.*)/m, 'print($1)')])).stdout);

heading(`CPython ${runtime.backendVersion}, a fresh environment for each run`);
for (const [name, workload, options] of [
  ['`return 1`, from idle', workloads.one, { rounds: 40 }],
  ['10 calls, from idle', workloads.tenCalls, { rounds: 40 }],
  ['10 calls, 50 runs back to back', workloads.tenCalls, { rounds: 3, burst: 50 }],
  ...SHAPES,
]) {
  const { python, expected } = workload;
  const peers = {
    Harness: !options.alone && harness(python),
    'plain Python, with its start': workload === workloads.loop && plain(python),
    Monty: !options.burst && forMonty.includes(workload) && inMonty(python),
  };
  await compare(name, { ours: ours(python), ...peers }, { expected, ...options });
}
process.exit();
