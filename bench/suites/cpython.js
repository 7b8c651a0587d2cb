import { createRuntime } from '../../dist/src/index.js';
import { compare, heading } from '../measure.js';
import { pythonBin, upstreamPython } from '../peers.js';
import { runner, workloads } from '../workloads.js';

export default async function cpython() {
  const runtime = await createRuntime({ language: 'python', backend: 'cpython', pythonBin });
  const [ours, upstream] = [runner(runtime), runner(await upstreamPython())];
  const row = (name, { python, expected }, options) =>
    compare(name, { ours: ours(python), upstream: upstream(python) }, { expected, ...options });

  heading(`CPython ${runtime.backendVersion}, a fresh environment for each run`);
  await row('`return 1`, after a pause', workloads.one, { rounds: 40 });
  await row('10 calls, after a pause', workloads.tenCalls, { rounds: 40 });
  await row('10 calls, 50 runs back to back', workloads.tenCalls, { rounds: 3, burst: 50 });
  await row('2,000 calls in sequence', workloads.sequence);
  await row('1,000 calls under `gather`', workloads.gather);
  await row('2 MB of rows in', workloads.rowsIn, { rounds: 7 });
  await row('2 MB of rows in and out', workloads.rowsInAndOut, { rounds: 7 });
  await row('a loop of 3 million steps', workloads.loop);
  await row('2 MB string in and out', workloads.text, { rounds: 5 });
  await row('non-ASCII text in and out', workloads.unicode, { rounds: 5 });
  await row('200,000 floats in and out', workloads.numbers, { rounds: 5 });
  await row('deep objects in and out', workloads.deep, { rounds: 5 });
  await row('20,000 printed lines', workloads.printing, { rounds: 5 });
  await compare('50,000 big integers in and out', { ours: ours(workloads.bigints.python) }, workloads.bigints);
  await runtime.dispose();
}
