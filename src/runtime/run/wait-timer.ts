import type { RunNode } from '../admission/run-node.js';

// If quicker calls let another run start, a burst of quick runs would start hundreds of processes.
const WAITING_AFTER_MS = 5;

/** Marks a run as waiting once it has had a call open for a whole interval. It sets no timer per call, which is slow. */
export class WaitTimer {
  #timer: NodeJS.Timeout | undefined;
  #hasOpenCalls = false;
  #openThroughout = false;

  constructor(private readonly node: RunNode) {}

  setHasOpenCalls(hasOpenCalls: boolean): void {
    if (hasOpenCalls === this.#hasOpenCalls) return;
    this.#hasOpenCalls = hasOpenCalls;
    if (!hasOpenCalls) {
      this.#openThroughout = false;
      this.node.setWaitsForCalls(false);
    } else if (this.#timer === undefined) this.#startInterval();
  }

  #startInterval(): void {
    this.#openThroughout = true;
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      if (this.#openThroughout) this.node.setWaitsForCalls(true);
      else if (this.#hasOpenCalls) this.#startInterval();
    }, WAITING_AFTER_MS).unref();
  }
}
