import { readdirSync, readFileSync, statSync } from 'node:fs';
import { codeOf, messageOf } from '../core/errors.js';
import { Failure } from './failure.js';

// What the system, CPython and Node say when there is no descriptor, process or thread to be had.
const SIGNS = /EMFILE|ENFILE|EAGAIN|Too many open files|Resource temporarily unavailable|_thread_create|pthread_create/;

/** What one worker may need, what is left for the host's own work, and the highest limit that is worth a count. */
const DESCRIPTORS = { perWorker: 4, reserved: 32, upTo: 4096 };
const THREADS = { perWorker: 12, reserved: 4, upTo: 1024 };

let limits: { descriptors: number; threads: number } | undefined;

/** A worker could not start for want of something that other workers hold. */
export class Shortage extends Failure {
  constructor(cause: string) {
    super(
      'worker-exit',
      `The program never started: the host is at its limit on open files (ulimit -n) or on processes and threads (ulimit -u), and ${cause}. Raise the limit, or run fewer programs at once.`,
    );
  }
}

export function asShortage(error: unknown): Shortage | undefined {
  if (error instanceof Shortage) return error;
  const [sign] = SIGNS.exec(error instanceof Failure ? error.message : messageOf(error)) ?? [];
  return sign === undefined ? undefined : new Shortage(`a worker could not start (${sign})`);
}

/** Whether this many more workers would leave the host too little. Only Linux says. */
export function wouldRunShort(workers: number): boolean {
  if (process.platform !== 'linux') return false;
  const passes = (limit: number, need: typeof THREADS, used: () => number): boolean =>
    limit <= need.upTo && used() + workers * need.perWorker + need.reserved > limit;
  try {
    limits ??= readLimits();
    return (
      passes(limits.descriptors, DESCRIPTORS, () => readdirSync('/proc/self/fd').length) ||
      passes(limits.threads, THREADS, countThreads)
    );
  } catch (error) {
    return codeOf(error) === 'EMFILE';
  }
}

function readLimits(): NonNullable<typeof limits> {
  const table = readFileSync('/proc/self/limits', 'latin1');
  const limit = (name: string): number => Number(new RegExp(`^Max ${name} +(\\d+)`, 'm').exec(table)?.[1] ?? Infinity);
  return { descriptors: limit('open files'), threads: process.getuid?.() === 0 ? Infinity : limit('processes') };
}

/** The limit is on all of a user's threads. A process's `task` folder has a link for each, and two more. */
function countThreads(): number {
  let count = 0;
  for (const pid of readdirSync('/proc').filter(Number)) {
    const tasks = statSync(`/proc/${pid}/task`, { throwIfNoEntry: false });
    if (tasks && tasks.uid === process.getuid?.()) count += tasks.nlink - 2;
  }
  return count;
}
