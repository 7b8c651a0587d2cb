import { appendFileSync } from 'node:fs';
import { heldMegabytes } from '../shared.js';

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

export default [
  tool('echo', ({ n }) => n, reads),
  tool('account', (_, { locals }) => `account of ${locals.tenant}`, reads),
  tool('megabytes', heldMegabytes, reads),
  effect('pay'),
  effect('refund', { needsApproval: true }),
];
