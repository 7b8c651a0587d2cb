import { atMost, deferred } from '../core/async.js';
import { Kind } from '../core/protocol/frames.js';
import type { Backend } from './backends/types.js';
import { hasLostPriority } from './connection/usage.js';
import type { Worker } from './connection/worker.js';
import type { Run } from './run/run.js';
import type { Program } from './run/source.js';

// A worker that takes longer to be ready again may be running what its program left.
const READY_MS = 1000;

/** Decides which programs get a fresh environment in a process that their agent has used, in place of a new process. */
export class Reuse {
  readonly #numbers = new WeakMap<object, number>();
  #agents = 0;

  constructor(private readonly backend: Backend) {}

  /**
   * The pool's key for the processes of this run's agent, if the program can run in one. An agent's first such program
   * does not, since many agents have no second.
   */
  keyFor(
    { caller: { observer }, spec, settings }: Run,
    { compiled }: Program,
    confinement: string,
  ): string | undefined {
    const { agent, recording } = observer ?? {};
    // To retain state, Node puts the worker's objects on each promise.
    if (agent === undefined || settings.retainState) return undefined;
    if (!this.backend.canReuse?.(compiled, spec.bindings, recording !== undefined)) return undefined;
    const number = this.#numbers.get(agent);
    if (number === undefined) this.#numbers.set(agent, ++this.#agents);
    return number === undefined ? undefined : `${number} ${confinement}`;
  }
}

/**
 * Follows a worker that is about to run a program and then serve again. Returns what to call after the run, which resolves
 * when the worker is ready for another, or has been killed.
 */
export function followReuse(worker: Worker): () => Promise<Worker> {
  const settled = deferred();
  let [isReady, isSpent] = [false, false];
  worker.takeAside = ({ kind }) => {
    if (kind !== Kind.ready && kind !== Kind.spent) return false;
    // A program that has reached its worker's own code can forge any later frame, so nothing undoes `spent`.
    if (kind === Kind.spent) isSpent = true;
    else [isReady, worker.callCount] = [true, 0];
    settled.resolve();
    return true;
  };
  return async () => {
    const stopWaiting = worker.onEnded(() => settled.resolve());
    await atMost(READY_MS, settled.promise);
    stopWaiting();
    worker.takeAside = undefined;
    if (isSpent || !isReady || hasLostPriority(worker.pid)) worker.kill();
    return worker;
  };
}
