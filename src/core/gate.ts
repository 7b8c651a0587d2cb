import { onAbort } from './async.js';

/** Lets a bounded number in, in order of arrival. Whoever waits can be cancelled. */
export class Gate {
  readonly #waiting = new Set<() => void>();

  constructor(private free: number) {}

  /** Rejects with the signal's reason. Whoever gets in must `leave`. */
  enter(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      if (signal.aborted) return reject(signal.reason);
      if (this.free > 0) {
        this.free--;
        return resolve();
      }
      const admit = (): void => {
        stopListening();
        resolve();
      };
      this.#waiting.add(admit);
      const stopListening = onAbort(signal, () => {
        this.#waiting.delete(admit);
        reject(signal.reason);
      });
    });
  }

  leave(): void {
    const [next] = this.#waiting;
    if (next === undefined) this.free++;
    else {
      this.#waiting.delete(next);
      next();
    }
  }
}
