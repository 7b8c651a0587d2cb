import { setTimeout as sleep } from 'node:timers/promises';
import { ignore, untilAborted } from '../core/async.js';
import { untilReady } from './connection/handshake.js';
import type { Confinement } from './connection/start.js';
import type { Worker } from './connection/worker.js';
import { asShortage, wouldRunShort } from './launch/shortage.js';
import { DISPOSED } from './run/stop-reasons.js';

const SPARES_PER_CONFINEMENT = 2;
const MAX_SPARES = 6;
const QUIET_MS = 20;
const MAX_SETBACKS = 3;
const ROOM_POLL_MS = 20;

interface Spare {
  key: string;
  worker: Promise<Worker>;
}

/** Owns every worker, and starts some ahead of need. A worker is handed out once. */
export class WorkerPool {
  readonly #spares: Spare[] = [];
  readonly #all = new Set<Promise<Worker>>();
  readonly #ready = new Set<Worker>();
  #starting = 0;
  #closed = false;

  constructor(
    private readonly start: (confinement: Confinement) => Promise<Worker>,
    private readonly warmUp: (worker: Worker) => Promise<void>,
    /** Ends an idle environment, if there is one, and resolves when it is gone. */
    private readonly evict: () => Promise<void> | undefined,
  ) {}

  /** A run that may not wait fails at once if the system has no room for its worker. */
  async take(confinement: Confinement, key: string, signal: AbortSignal, mayWait: boolean): Promise<Worker> {
    for (let setbacks = 0; ; ) {
      signal.throwIfAborted();
      const index = this.#spares.findIndex((spare) => spare.key === key);
      const room = index < 0 && wouldRunShort(this.#starting + 1) && this.#makeRoom(mayWait);
      if (room) {
        await untilAborted(room, signal);
        continue;
      }
      const coming = index < 0 ? this.#launch(confinement) : (this.#spares.splice(index, 1)[0] as Spare).worker;
      try {
        const worker = await untilAborted(coming, signal);
        if (worker.isFit() || index < 0) return worker;
        worker.kill();
      } catch (error) {
        discard(coming);
        if (signal.aborted) throw error;
        // A spare failed to start before the run began, and the cause may have passed. Start another.
        if (index >= 0) continue;
        const shortage = asShortage(error);
        if (shortage === undefined) throw error;
        const freed = this.#makeRoom(mayWait);
        // With no worker that works, runs would only take turns at failing.
        if (!freed || (this.#ready.size === 0 && ++setbacks > MAX_SETBACKS)) throw shortage;
        await untilAborted(freed, signal);
      }
    }
  }

  count(key: string): number {
    return this.#spares.filter((spare) => spare.key === key).length;
  }

  /** Starts the spares that a confinement lacks, and resolves when the first of them is ready. */
  stock(confinement: Confinement, key: string, wanted = SPARES_PER_CONFINEMENT): Promise<unknown> | undefined {
    for (let next = this.count(key); next < wanted && !this.#closed && !wouldRunShort(this.#starting + 2); next++) {
      this.#spares.push(this.#spare(confinement, key));
    }
    for (const oldest of this.#spares.splice(0, this.#spares.length - MAX_SPARES)) discard(oldest.worker);
    return this.#spares.find((spare) => spare.key === key)?.worker;
  }

  async close(): Promise<void> {
    this.#closed = true;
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
    const spare = this.#spares.shift()?.worker;
    if (spare) discard(spare);
    // What a worker that has just ended holds is free in a moment, and costs nobody their variables.
    const leaving = [...this.#ready].find((worker) => !worker.alive);
    const freed = spare?.then((worker) => worker.cleaned) ?? leaving?.cleaned ?? this.evict();
    return freed?.catch(ignore) ?? (mayWait && this.#starting + this.#ready.size > 0 ? sleep(ROOM_POLL_MS) : undefined);
  }

  #spare(confinement: Confinement, key: string): Spare {
    const spare = { key, worker: this.#launch(confinement) };
    const warmUpIfUnwanted = (worker: Worker): void => {
      if (worker.alive && this.#spares.includes(spare))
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

function discard(worker: Promise<Worker>): void {
  worker.then((started) => started.kill(), ignore);
}
