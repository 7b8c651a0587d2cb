import { ignore } from '../../core/async.js';

/** Something that one run has at a time, such as an owner's environment. */
export interface Lock {
  holder: RunNode | undefined;
}

/**
 * Which runs a run is inside, and what it waits for. Whatever a binding starts keeps its node
 * through the async context, so a node holds nothing of the program or its caller.
 */
export class RunNode {
  /** False once the run calls no more bindings. */
  live = true;
  /** The lock that it is queued for. */
  awaited: Lock | undefined;
  /** Called when `computes` may have changed. */
  onChange: () => void = ignore;
  /** Outermost first. */
  #enclosing: RunNode[];
  /** The live runs that its bindings started, at any depth. */
  readonly #nested = new Set<RunNode>();
  #waitsForCalls = false;

  constructor(enclosing: readonly RunNode[]) {
    this.#enclosing = enclosing.filter((outer) => outer.live);
    for (const outer of this.#enclosing) outer.#nested.add(this);
    // Not at once: this run must be in the queue before they stop counting, or another would go ahead of it.
    for (const outer of this.#enclosing) setImmediate(() => outer.onChange());
  }

  /** The outermost live run that this one is inside. A top-level run has none. */
  get outermost(): RunNode | undefined {
    return this.#enclosing.find((outer) => outer.live);
  }

  /** A run with a nested run may be waiting for it even with no call open, by polling. */
  get computes(): boolean {
    return !this.#waitsForCalls && this.#nested.size === 0;
  }

  setWaitsForCalls(waits: boolean): void {
    if (waits === this.#waitsForCalls) return;
    this.#waitsForCalls = waits;
    this.onChange();
  }

  /** Whether the lock's holder encloses this run, or waits for one that does through other locks. */
  wouldDeadlockOn(lock: Lock): boolean {
    const locks = new Set([lock]);
    for (const { holder } of locks) {
      if (!holder?.live) continue;
      if (this.#enclosing.includes(holder)) return true;
      for (const { awaited } of holder.#nested) if (awaited) locks.add(awaited);
    }
    return false;
  }

  end(): void {
    this.live = false;
    for (const outer of this.#enclosing) outer.#nested.delete(this);
    for (const outer of this.#enclosing.splice(0)) outer.onChange();
  }
}
