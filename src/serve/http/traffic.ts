import { atMost } from '../../core/async.js';
import type { Settings } from './options.js';
import { Refusal } from './refusal.js';

// How long the effects that are under way get, once their batches are being handed over.
const HAND_OVER_MS = 5000;

/** The calls that this process has taken on. There is no queue: what does not fit is refused at once. */
export class Traffic {
  isDraining = false;
  readonly #leave = new AbortController();
  readonly #calls = new Set<Promise<unknown>>();
  readonly #runs = new Map<string, number>();
  #total = 0;

  constructor(private readonly limits: Settings) {}

  /** Aborts when a drain will wait no longer. */
  get leaving(): AbortSignal {
    return this.#leave.signal;
  }

  refuseIfFull(tenant: string): void {
    const { maxRuns, maxTenantRuns } = this.limits;
    if (this.isDraining) throw shuttingDown();
    if ((this.#runs.get(tenant) ?? 0) >= maxTenantRuns) {
      throw new Refusal(429, `You have ${maxTenantRuns} runs under way, which is the limit. Try again in a moment.`);
    }
    if (this.#total >= maxRuns) throw new Refusal(503, 'The server is at its limit of runs. Try again in a moment.');
  }

  /** Counts a run for as long as one pass of it takes. */
  async count<T>(tenant: string, pass: () => Promise<T>): Promise<T> {
    this.#change(tenant, 1);
    return pass().finally(() => this.#change(tenant, -1));
  }

  /** Makes a drain wait for a call. */
  track<T>(call: Promise<T>): Promise<T> {
    this.#calls.add(call);
    return call.finally(() => this.#calls.delete(call));
  }

  /** Lets calls finish, then hands over those that a client will send again, and then cancels the rest. */
  async drain(cancel: () => Promise<void>): Promise<void> {
    this.isDraining = true;
    await atMost(this.limits.drainMs, Promise.allSettled(this.#calls));
    this.#leave.abort(shuttingDown());
    await atMost(HAND_OVER_MS, Promise.allSettled(this.#calls));
    await cancel();
    await Promise.allSettled(this.#calls);
  }

  #change(tenant: string, by: number): void {
    const runs = (this.#runs.get(tenant) ?? 0) + by;
    this.#total += by;
    if (runs === 0) this.#runs.delete(tenant);
    else this.#runs.set(tenant, runs);
  }
}

function shuttingDown(): Refusal {
  return new Refusal(503, 'This server is shutting down. Send the request again, with the same Idempotency-Key.');
}
