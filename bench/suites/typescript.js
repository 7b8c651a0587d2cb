import { createRuntime } from '../../dist/index.js';
import { compare, heading } from '../measure.js';
import { harnessTypeScript } from '../peers.js';
import { runner, SHAPES, workloads } from '../workloads.js';

const runtime = await createRuntime({ language: 'typescript' });
const [ours, harness] = [runner(runtime), runner(await harnessTypeScript())];

heading(`TypeScript on Node ${runtime.backendVersion}, a fresh environment for each run`);
for (const [name, { typescript, expected }, options] of [
  ['`return 1`, from idle', workloads.one, { rounds: 30 }],
  ['10 calls, from idle', workloads.tenCalls, { rounds: 30 }],
  ['10 calls, 50 runs back to back', workloads.tenCalls, { rounds: 3, burst: 50 }],
  ...SHAPES,
]) {
  await compare(
    name,
    { ours: ours(typescript), Harness: !options.alone && harness(typescript) },
    { expected, pauseMs: 200, ...options },
  );
}
process.exit();
