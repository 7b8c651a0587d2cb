// Not the globals, which a host's tests may fake: with a clock that stands still, polling would never end.
import { performance } from 'node:perf_hooks';
import { setImmediate } from 'node:timers';
import { POLL_MS } from '../../core/protocol/polling.js';
import { hasCoreForEach } from './cores.js';

/**
 * While a program makes quick calls one after another, neither it nor the host sleeps between them.
 * The host polls by keeping its event loop turning, so its other work goes on.
 */
export class Polling {
  #calledAt = 0;
  #repliedAt = -Infinity;
  #callsQuickly = false;
  #workerPolls = false;
  #pollUntil = 0;
  #isPolling = false;

  /** A call has arrived. */
  called(): void {
    this.#calledAt = performance.now();
    this.#callsQuickly = this.#calledAt - this.#repliedAt < POLL_MS;
    this.#pollUntil = 0;
  }

  /** The last open call is about to be answered. Says whether the worker may poll for its next answer. */
  replying(): boolean {
    const now = performance.now();
    this.#repliedAt = now;
    this.#workerPolls = now - this.#calledAt < POLL_MS && hasCoreForEach(now, this.#workerPolls);
    if (this.#workerPolls && this.#callsQuickly) {
      this.#pollUntil = now + POLL_MS;
      if (!this.#isPolling) this.#poll();
    }
    return this.#workerPolls;
  }

  readonly #poll = (): void => {
    this.#isPolling = performance.now() < this.#pollUntil;
    if (this.#isPolling) setImmediate(this.#poll);
  };
}
