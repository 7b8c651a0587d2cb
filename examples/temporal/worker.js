// Start Temporal, any number of these, and then the client:
//   temporal server start-dev
//   node examples/temporal/worker.js
//   node examples/temporal/client.js
import { fileURLToPath } from 'node:url';
import { NativeConnection, Worker } from '@temporalio/worker';
import { createActivities } from 'polyptc/temporal';
import { close, executor } from './executor.js';

const connection = await NativeConnection.connect({ address: process.env.TEMPORAL_ADDRESS });
const worker = await Worker.create({
  connection,
  taskQueue: 'agents',
  workflowsPath: fileURLToPath(new URL('workflows.js', import.meta.url)),
  activities: createActivities(executor),
  // A worker hears that a workflow was cancelled only when it sends a heartbeat.
  maxHeartbeatThrottleInterval: '1 second',
});
// On SIGTERM, it hands its batches to the other workers and returns.
await worker.run();
await Promise.all([connection.close(), close()]);
