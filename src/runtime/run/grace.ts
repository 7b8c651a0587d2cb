import { setTimeout as sleep } from 'node:timers/promises';
import { readUsage, timeIfAsleep } from '../connection/usage.js';

const GRACE_MS = 500;
const ENOUGH_PROCESSOR_MS = 250;
const RECHECK_MS = 50;
const MOST_RECHECKS = 200;

/**
 * Resolves when a cancelled program has had its chance to unwind, which saves its variables. On a busy machine the
 * grace can pass while the worker waits for a processor, so it lasts until the worker sleeps or has had its share.
 */
export async function untilGraceIsOver(pid: number, isFinished: () => boolean): Promise<void> {
  const [first] = await Promise.all([readUsage(pid), sleep(GRACE_MS, 0, { ref: false })]);
  for (let check = 0; check < MOST_RECHECKS && !isFinished(); check++) {
    const isAsleep = (await timeIfAsleep(pid)) !== undefined;
    // Meanwhile, a host that was busy reads what the worker sent before it fell asleep.
    const usage = await readUsage(pid);
    if (isAsleep || !first || !usage || usage.processorMs - first.processorMs >= ENOUGH_PROCESSOR_MS) return;
    await sleep(RECHECK_MS, 0, { ref: false });
  }
}
