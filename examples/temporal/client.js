// Starts a batch, approves its refund, and reads its result. worker.js says how to run it.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';
import { approvals, decide, runBatch } from 'polyptc/temporal/workflow';
import { close, executor } from './executor.js';

const connection = await Connection.connect({ address: process.env.TEMPORAL_ADDRESS });
const agent = `conversation-${randomUUID()}`;
const calls = [{ id: 'c1', name: 'run_code', arguments: { code: 'print(await tools.refund(order=2, eur=250))' } }];
const handle = await new Client({ connection }).workflow.start(runBatch, {
  taskQueue: 'agents',
  workflowId: agent,
  args: [{ agent, calls }],
});

while ((await handle.query(approvals)).length === 0) await sleep(200);
// Arguments and results are in the store, and not in the workflow's history.
const [paused] = await executor.paused(agent);
for (const { id, name, arguments: args } of paused.approvals) {
  console.log('Approving', name, args);
  await handle.executeUpdate(decide, { args: [{ [id]: true }] });
}

const { id } = await handle.result();
const { results } = await executor.resume({ agent, id });
console.log(results[0].content[0].text);
await Promise.all([connection.close(), close()]);
