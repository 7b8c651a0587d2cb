// A refund that waits for a person. The first process pauses and exits, and a second one finishes it.
//   node examples/refund.ts
//   node examples/refund.ts approve
import { createRuntime, defineTool, PtcExecutor } from 'polyptc';
import { openStore } from 'polyptc/store';
import * as z from 'zod';

const findOrders = defineTool({
  name: 'find_orders',
  description: "List a customer's orders.",
  parameters: z.object({ customer: z.string() }),
  output: z.array(z.object({ id: z.int(), eur: z.number(), damaged: z.boolean() })),
  isConcurrencySafe: true,
  execute: () => [
    { id: 1, eur: 20, damaged: false },
    { id: 2, eur: 250, damaged: true },
  ],
});
const refund = defineTool({
  name: 'refund',
  description: 'Pay an order back.',
  parameters: z.object({ order: z.int(), eur: z.number() }),
  hasEffects: true,
  needsApproval: true,
  // A payment service takes the key, and so never pays twice for one call.
  execute: ({ order, eur }, { idempotencyKey }) =>
    console.log(`Paying ${eur} EUR for order ${order}, key ${idempotencyKey}`),
});

// What a model might write.
const code = `
damaged = [order for order in await tools.find_orders(customer="ada") if order["damaged"]]
for order in damaged:
    await tools.refund(order=order["id"], eur=order["eur"])
print("Refunded:", len(damaged))
`;

const store = await openStore('runs.db');
const ptcRuntime = await createRuntime({ language: 'python' });
const executor = new PtcExecutor({ ptcRuntime, tools: [findOrders, refund], store, approve: () => 'pause' });
const agent = 'conversation-42';

if (process.argv[2] === 'approve') {
  for (const { id, approvals } of await executor.paused(agent)) {
    const decisions = Object.fromEntries(approvals.map((approval) => [approval.id, true]));
    const { results } = await executor.resume({ agent, id, decisions });
    console.log(results[0]?.run?.logs.join('\n'));
  }
} else {
  const calls = [{ id: 'c1', name: 'run_code', arguments: { code, description: 'Refund damaged orders' } }];
  const { approvals } = await executor.execute({ agent, calls });
  for (const approval of approvals) console.log(`Waiting for approval: ${approval.name}`, approval.arguments);
}

await executor.dispose();
await Promise.all([ptcRuntime.dispose(), store.close()]);
