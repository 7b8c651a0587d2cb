import { readFileSync } from 'node:fs';
import { availableParallelism, loadavg } from 'node:os';

// A count holds for a millisecond for each thread that found no core, within these bounds.
const RECOUNT_MS = { least: 1, most: 20 };

const cores = availableParallelism();
const count = { goodUntil: 0, shortage: 0 };

/** Whether the host and a worker can both poll, and keep nobody waiting. A worker that polls is counted already. */
export function hasCoreForEach(now: number, workerPolls: boolean): boolean {
  if (now > count.goodUntil) {
    count.shortage = runnableThreads() + (workerPolls ? 0 : 1) - cores;
    count.goodUntil = now + Math.min(Math.max(count.shortage, RECOUNT_MS.least), RECOUNT_MS.most);
  }
  return count.shortage <= 0;
}

/** This one included. Only Linux says how many there are now, and other systems give the last minute's mean. */
function runnableThreads(): number {
  if (process.platform !== 'linux') return 1 + Math.floor(loadavg()[0] as number);
  try {
    return Number(/(\d+)\//.exec(readFileSync('/proc/loadavg', 'utf8'))?.[1] ?? Infinity);
  } catch {
    return Infinity;
  }
}
