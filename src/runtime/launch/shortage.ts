import { messageOf } from '../../core/errors.js';
import { hasRoomFor } from '../../core/process/headroom.js';
import { Failure } from '../failure.js';

// What the system, CPython and Node say when there is no descriptor, process or thread to be had.
const SIGNS = /EMFILE|ENFILE|EAGAIN|Too many open files|Resource temporarily unavailable|_thread_create|pthread_create/;

/** What one worker may need, and what is left for the host's own work. */
const DESCRIPTORS = { perWorker: 4, reserved: 32 };
const THREADS = { perWorker: 12, reserved: 4 };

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

/** Whether this many more workers would leave the host too little. */
export function wouldRunShort(workers: number): boolean {
  const need = ({ perWorker, reserved }: typeof THREADS): number => workers * perWorker + reserved;
  return !hasRoomFor({ descriptors: need(DESCRIPTORS), threads: need(THREADS) });
}
