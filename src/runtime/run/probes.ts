import { Kind, packFrame } from '../../core/protocol/frames.js';
import type { Worker } from '../connection/worker.js';

/** Asks a run's worker to say when its program has nothing left to compute. */
export class Probes {
  /** Each waiter, with the number of the probe that it waits for. */
  readonly #waiters = new Map<() => void, number>();
  #worker: Worker | undefined;
  #closed = false;

  /** Resolves when the worker answers, or the run stops. */
  idle(): Promise<void> {
    if (this.#closed) return Promise.resolve();
    return new Promise((resolve) => {
      // A binding that has just settled sends its reply a few microtasks later. The probe must follow it.
      setImmediate(() => {
        if (this.#closed) resolve();
        else this.#waiters.set(resolve, this.#send());
      });
    });
  }

  /** A probe dies with the program that it was sent to, so the one after an initializer is asked again. */
  attach(worker: Worker | undefined): void {
    this.#worker = worker;
    if (this.#waiters.size === 0) return;
    const probe = this.#send();
    for (const waiter of this.#waiters.keys()) this.#waiters.set(waiter, probe);
  }

  /** An answer holds for every earlier probe too. */
  answered(probe: number): void {
    for (const [resolve, awaited] of this.#waiters) {
      if (awaited > probe) continue;
      this.#waiters.delete(resolve);
      resolve();
    }
  }

  close(): void {
    this.#closed = true;
    this.answered(Infinity);
  }

  #send(): number {
    const worker = this.#worker;
    if (worker === undefined) return Infinity;
    worker.channel.send(packFrame(Kind.probe, ++worker.probeCount));
    return worker.probeCount;
  }
}
