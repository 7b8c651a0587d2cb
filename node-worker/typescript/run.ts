import { AsyncLocalStorage } from 'node:async_hooks';
import { inspect } from 'node:util';
import type { RunMessage } from '../../src/core/protocol/messages.js';
import { enterWorkingFolder } from '../working-folder.js';

export interface Run {
  number: number;
  request: RunMessage;
  live: boolean;
  showed: boolean;
  /** Each namespace's functions by name, with the number that the host knows each by. */
  targets: Map<string, Map<string, number>>;
  /** Set once it has shown a promise, which in a program that calls tools means a missing `await`. */
  shownPromise?: { line?: number };
  /** What the program last looked for in a namespace and did not find. */
  missed?: { space: string; name: string };
}

// Node puts this on each promise and timer, which a program may print. A function shows nothing of the run.
const owners = new AsyncLocalStorage<() => Run>();
let latest: Run | undefined;

/** Following callbacks slows every promise, so it is done only where a run can outlive another. */
export function startRun(run: Run, work: () => void): void {
  latest = run;
  if (run.request.name !== 'warm-up') enterWorkingFolder();
  if (!run.request.retain) return work();
  if (!(inspect.custom in Promise.prototype))
    Reflect.defineProperty(Promise.prototype, inspect.custom, { value: hideMarks, writable: true, configurable: true });
  owners.run(() => run, work);
}

/** Before Node 24, a promise that is followed has marks of Node's that `console.log` would show. */
function hideMarks(this: object): object {
  for (const key of Object.getOwnPropertySymbols(this))
    if (/async_id_symbol|kResourceStore/.test(String(key))) Reflect.defineProperty(this, key, { enumerable: false });
  return this;
}

/** The run that the calling code belongs to, unless that run is over. */
export function liveRun(): Run | undefined {
  const run = owners.getStore()?.() ?? latest;
  return run?.live ? run : undefined;
}
