import { type Deferred, deferred, ignore, onAbort } from '../../core/async.js';
import { Failure } from '../failure.js';
import type { Settings } from '../options.js';
import { FairQueue } from './fair-queue.js';
import type { RunNode } from './run-node.js';

interface Waiter {
  node: RunNode;
  owner: object | undefined;
  admitted: Deferred<void>;
}

/**
 * Decides when a run may have a worker: while fewer than `maxConcurrentRuns` compute, and fewer
 * than `maxWorkers` have one. A run whose calls come back goes on at once, and counts again.
 */
export class Admission {
  readonly #withWorker = new Set<RunNode>();
  readonly #computing = new Set<RunNode>();
  /** Grouped by owner. Runs without one are one group. */
  readonly #topLevel = new FairQueue<Waiter>();
  /** Grouped by outermost run. */
  readonly #nested = new FairQueue<Waiter>();
  #nestedIsNext = true;

  constructor(private readonly limits: Pick<Settings, 'maxConcurrentRuns' | 'maxWorkers'>) {}

  /** A nested run cannot wait for a worker: the runs that have them all may be waiting for it. */
  refuseIfNestedAndFull(node: RunNode): void {
    if (node.outermost && this.#isFull()) throw this.#noWorkerLeft();
  }

  /** Rejects with a Failure. Whoever calls it must `leave`. */
  async enter(node: RunNode, owner: object | undefined, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    this.refuseIfNestedAndFull(node);
    const { outermost } = node;
    const waiter = { node, owner, admitted: deferred() };
    if (outermost) this.#nested.add(outermost, waiter);
    else this.#topLevel.add(owner, waiter);
    const stopListening = onAbort(signal, () => {
      this.#nested.delete(outermost, waiter);
      this.#topLevel.delete(owner, waiter);
      waiter.admitted.reject(signal.reason);
    });
    this.#admitWaiters();
    await waiter.admitted.promise.finally(stopListening);
  }

  leave(node: RunNode): void {
    node.onChange = ignore;
    this.#withWorker.delete(node);
    this.#computing.delete(node);
    this.#admitWaiters();
  }

  #admitWaiters(): void {
    while (this.#computing.size < this.limits.maxConcurrentRuns) {
      if (this.#isFull()) {
        this.#refuseNestedWaiters();
        return;
      }
      const waiter = this.#next();
      if (waiter === undefined) return;
      const { node, admitted } = waiter;
      this.#withWorker.add(node);
      this.#computing.add(node);
      node.onChange = () => this.#recount(node);
      admitted.resolve();
    }
  }

  /** The two queues alternate. In one queue, a burst would take every worker ahead of its own nested runs. */
  #next(): Waiter | undefined {
    const [first, second] = this.#nestedIsNext ? [this.#nested, this.#topLevel] : [this.#topLevel, this.#nested];
    const waiter = first.take();
    if (waiter) this.#nestedIsNext = !this.#nestedIsNext;
    return waiter ?? second.take();
  }

  #recount(node: RunNode): void {
    if (node.computes) this.#computing.add(node);
    else if (this.#computing.delete(node)) this.#admitWaiters();
  }

  #refuseNestedWaiters(): void {
    for (let waiter = this.#nested.take(); waiter; waiter = this.#nested.take()) {
      if (waiter.node.outermost) waiter.admitted.reject(this.#noWorkerLeft());
      else this.#topLevel.add(waiter.owner, waiter);
    }
  }

  #isFull(): boolean {
    return this.#withWorker.size >= this.limits.maxWorkers;
  }

  #noWorkerLeft(): Failure {
    return new Failure(
      'worker-exit',
      `The program never started: all ${this.limits.maxWorkers} workers (maxWorkers) are in use, and a run inside another run cannot wait for one. Start fewer at once, or nest them less deeply.`,
    );
  }
}
