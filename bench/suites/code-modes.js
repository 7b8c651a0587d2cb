import { createRuntime, PtcExecutor } from '../../dist/index.js';
import { tanStack, vercel } from '../code-modes.js';
import { compare, heading } from '../measure.js';
import { callsOf } from '../shared.js';
import tools from '../tools.js';
import { workloads } from '../workloads.js';

const ptcRuntime = await createRuntime({ language: 'typescript' });
const executor = new PtcExecutor({ ptcRuntime, tools });
const peers = { Vercel: vercel(tools), TanStack: tanStack(tools) };

const ours = (code, agent) => async () =>
  (await executor.execute({ agent, calls: callsOf(code) })).results[0].run.value;

heading(`TypeScript through each product's tool layer, on Node ${ptcRuntime.backendVersion}`);
for (const [name, { typescript, expected }, agent, options] of [
  ['10 calls, from idle', workloads.tenCalls, 'ada', { rounds: 25 }],
  ['10 calls, back to back, one agent', workloads.tenCalls, 'ada', { rounds: 5, burst: 50 }],
  // By now V8 has optimized what each side does once in a run, as it has in a service.
  ['10 calls, from idle, after 350 runs', workloads.tenCalls, 'ada', { rounds: 25 }],
  ['10 calls, back to back, no agent', workloads.tenCalls, undefined, { rounds: 3, burst: 50 }],
  ['2,000 calls in sequence', workloads.sequence, 'ada', { rounds: 9 }],
  // V8 is still compiling the host's code during the row above.
  ['the same, after 20,000 calls', workloads.sequence, 'ada', { rounds: 9 }],
  ['2 MB of rows in', workloads.rowsIn, 'ada', { rounds: 9 }],
]) {
  const contenders = { ours: ours(typescript, agent) };
  for (const [label, peer] of Object.entries(peers)) contenders[label] = peer(typescript);
  await compare(name, contenders, { expected, pauseMs: 150, ...options });
}
process.exit();
