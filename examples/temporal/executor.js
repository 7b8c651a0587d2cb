// What the workers and the client share: the tools, and the store.
import { createRuntime, defineTool, PtcExecutor } from 'polyptc';
import { openStore } from 'polyptc/store';
import * as z from 'zod';

const refund = defineTool({
  name: 'refund',
  description: 'Pay an order back.',
  parameters: z.object({ order: z.int(), eur: z.number() }),
  hasEffects: true,
  needsApproval: true,
  execute: ({ order, eur }) => `Paid ${eur} EUR for order ${order}`,
});

// Workers on several machines need a postgres:// address here.
const store = await openStore(process.env.STORE ?? 'runs.db');
const ptcRuntime = await createRuntime({ language: 'python' });
export const executor = new PtcExecutor({ ptcRuntime, tools: [refund], store, approve: () => 'pause' });

export async function close() {
  await executor.dispose();
  await Promise.all([ptcRuntime.dispose(), store.close()]);
}
