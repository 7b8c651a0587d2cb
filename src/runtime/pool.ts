import { setTimeout as sleep } from 'node:timers/promises';
import { ignore, untilAborted } from '../core/async.js';
import { untilReady } from './connection/handshake.js';
import type { Confinement } from './connection/start.js';
import type { Worker } from './connection/worker.js';
import { asShortage, wouldRunShort } from './launch/shortage.js';
import { DISPOSED } from './run/stop-reasons.js';
import { discard, type Spare, type Spares } from './spares.js';

const QUIET_MS = 20;
const MAX_SETBACKS = 3;
const ROOM_POLL_MS = 20;

/** Owns every worker, and starts some ahead of need. */
export class WorkerPool {
  readonly #all = new Set<Promise<Worker>>();
  readonly #ready = new Set<Worker>();
  #starting = 0;
  #closed = false;

  constructor(
    readonly spares: Spares,
    private readonly start: (confinement: Confinement) => Promise<Worker>,
    private readonly warmUp: (worker: Worker) => Promise<void>,
    /** Ends an idle environment, if there is one, and resolves when it is gone. */
    private readonly evict: () => Promise<void> | undefined,
  ) {}

  /** A run that may not wait fails at once if the system has no room for its worker. */
  async take(confinement: Confinement, key: string, signal: AbortSignal, mayWait: boolean): Promise<Worker> {
    for (let setbacks = 0; ; ) {
      signal.throwIfAborted();
      const spare = this.spares.take(key);
      const room = !spare && wouldRunShort(this.#starting + 1) && this.#makeRoom(mayWait);
      if (room) {
        await untilAborted(room, signal);
        continue;
      }
      const coming = spare?.worker ?? this.#launch(confinement);
      try {
        const worker = await untilAborted(coming, signal);
        if (worker.isFit() || !spare) return worker;
        worker.kill();
      } catch (error) {
        discard(coming);
        if (signal.aborted) throw error;
        // A spare failed to start before the run began, and the cause may have passed. Start another.
        if (spare) continue;
        const shortage = asShortage(error);
        if (shortage === undefined) throw error;
        const freed = this.#makeRoom(mayWait);
        // With no worker that works, runs would only take turns at failing.
        if (!freed || (this.#ready.size === 0 && ++setbacks > MAX_SETBACKS)) throw shortage;
        await untilAborted(freed, signal);
      }
    }
  }

  /** Starts the spares that a confinement lacks, and resolves when the first of them is ready. */
  stock(confinement: Confinement, key: string): Promise<unknown> | undefined {
    while (this.spares.lacks(key) && !this.#closed && !wouldRunShort(this.#starting + 2))
      this.spares.add(this.#spare(confinement, key));
    return this.spares.of(key)[0]?.worker;
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.spares.close();
    await Promise.all(
      [...this.#all].map(async (launched) => {
        const worker = await launched.catch(ignore);
        worker?.kill();
        await worker?.cleaned;
      }),
    );
  }

  /** Resolves when there may be room. Undefined if no worker of ours could give any. */
  #makeRoom(mayWait: boolean): Promise<unknown> | undefined {
    const spare = this.spares.discardOldest()?.worker;
    // What a worker that has just ended holds is free in a moment, and costs nobody their variables.
    const leaving = [...this.#ready].find((worker) => !worker.alive);
    const freed = spare?.then((worker) => worker.cleaned) ?? leaving?.cleaned ?? this.evict();
    return freed?.catch(ignore) ?? (mayWait && this.#starting + this.#ready.size > 0 ? sleep(ROOM_POLL_MS) : undefined);
  }

  #spare(confinement: Confinement, key: string): Spare {
    const spare = { key, worker: this.#launch(confinement) };
    const warmUpIfUnwanted = (worker: Worker): void => {
      if (worker.alive && this.spares.has(spare))
        spare.worker = this.warmUp(worker)
          .catch(ignore)
          .then(() => worker);
    };
    spare.worker.then((worker) => setTimeout(warmUpIfUnwanted, QUIET_MS, worker).unref(), ignore);
    return spare;
  }

  #launch(confinement: Confinement): Promise<Worker> {
    if (this.#closed) throw DISPOSED;
    const launched = this.start(confinement);
    const forget = (): void => void this.#all.delete(launched);
    this.#all.add(launched);
    launched.then((worker) => worker.cleaned).then(forget, forget);
    this.#starting++;
    const ready = launched
      .then(async (worker) => {
        await untilReady(worker);
        const remove = (): void => void this.#ready.delete(worker);
        this.#ready.add(worker);
        worker.cleaned.then(remove, remove);
        return worker;
      })
      .finally(() => this.#starting--);
    ready.catch(() => discard(launched));
    return ready;
  }
}
