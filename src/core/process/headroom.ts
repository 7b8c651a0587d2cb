// How near this process is to its limits on descriptors and threads. Only Linux says.
import { closeSync, openSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { codeOf } from '../errors.js';

// Under a higher limit, counting would cost more than it is likely to save.
const COUNTED_UP_TO = { descriptors: 4096, threads: 1024 };
// An event loop of its own, on a thread of its own.
const VM_TIMEOUT = { descriptors: 6, threads: 2 };

let limits: typeof COUNTED_UP_TO | undefined;

/** False if that many more would pass a limit. */
export function hasRoomFor({ descriptors, threads }: Partial<typeof COUNTED_UP_TO>): boolean {
  if (process.platform !== 'linux') return true;
  try {
    limits ??= readLimits();
    if (descriptors && limits.descriptors <= COUNTED_UP_TO.descriptors) {
      if (readdirSync('/proc/self/fd').length + descriptors > limits.descriptors) return false;
    }
    return !threads || limits.threads > COUNTED_UP_TO.threads || countThreads() + threads <= limits.threads;
  } catch (error) {
    return codeOf(error) !== 'EMFILE';
  }
}

/** Node aborts the whole process if it cannot get what a `vm` script's timeout needs. */
export function canTimeScript(): boolean {
  if (process.platform === 'win32') return true;
  const opened: number[] = [];
  try {
    while (opened.length < VM_TIMEOUT.descriptors) opened.push(openSync('/dev/null', 'r'));
  } catch (error) {
    if (codeOf(error) === 'EMFILE' || codeOf(error) === 'ENFILE') return false;
  } finally {
    for (const descriptor of opened) closeSync(descriptor);
  }
  return hasRoomFor({ threads: VM_TIMEOUT.threads });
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
