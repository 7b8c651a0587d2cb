import { appendFileSync } from 'node:fs';

const tool = (name, execute, extra) => ({ name, description: '', parameters: { type: 'object' }, execute, ...extra });
const reads = { isConcurrencySafe: true };

/** Each effect is a line in the file that EFFECTS names. */
const effect = (name, extra) =>
  tool(
    name,
    ({ n }, { locals }) => {
      if (process.env.EFFECTS) appendFileSync(process.env.EFFECTS, `${name} ${n} ${locals.tenant}\n`);
      return n;
    },
    { hasEffects: true, ...extra },
  );

function megabytes() {
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / 2 ** 20;
}

export default [
  tool('echo', ({ n }) => n, reads),
  tool('account', (_, { locals }) => `account of ${locals.tenant}`, reads),
  tool('megabytes', megabytes, reads),
  effect('pay'),
  effect('refund', { needsApproval: true }),
];
