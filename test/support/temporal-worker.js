// A Temporal worker whose tools report to the test. Its arguments: the server, the task queue, the store, the bundle.
import { once } from 'node:events';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { createRuntime, PtcExecutor } from 'polyptc';
import { openStore } from 'polyptc/store';
import { createActivities } from 'polyptc/temporal';

const [address, taskQueue, location, codePath] = process.argv.slice(2);
const tool = (name, extra, then) => ({
  name,
  description: '',
  parameters: { type: 'object' },
  ...extra,
  async execute(args, { locals, signal }) {
    process.send({ name, args, locals });
    await then?.(signal);
    return `${name} gave SECRET`;
  },
});
const tools = [
  tool('pay', { hasEffects: true }),
  tool('refund', { hasEffects: true, needsApproval: true }),
  tool('look', { isConcurrencySafe: true }, (signal) => process.env.HANGS && once(signal, 'abort')),
];

let failuresLeft = Number(process.env.LOCALS_FAIL ?? 0);
function locals({ agent }) {
  if (failuresLeft-- > 0) throw new TypeError('fetch failed');
  return `token of ${agent}`;
}

Runtime.install({ logger: new DefaultLogger('ERROR') });
const [store, ptcRuntime] = await Promise.all([openStore(location), createRuntime({ language: 'python' })]);
const executor = new PtcExecutor({ ptcRuntime, tools, store, approve: () => 'pause' });
const worker = await Worker.create({
  connection: await NativeConnection.connect({ address }),
  taskQueue,
  workflowBundle: { codePath },
  activities: createActivities(executor, { locals }),
  maxHeartbeatThrottleInterval: '1 second',
  // Otherwise each workflow would wait ten seconds for the worker that had it.
  maxCachedWorkflows: 0,
});
await worker.run();
await ptcRuntime.dispose();
process.exit();
