import { ignore, untilAborted } from '../core/async.js';
import { untilReady } from './connection/handshake.js';
import type { Confinement } from './connection/start.js';
import type { Worker } from './connection/worker.js';
import { DISPOSED } from './run/stop-reasons.js';

const SPARES_PER_CONFINEMENT = 2;
const MAX_SPARES = 6;
const QUIET_MS = 20;

interface Spare {
  key: string;
  worker: Promise<Worker>;
}

/** Owns every worker, and starts some ahead of need. A worker is handed out once. */
export class WorkerPool {
  readonly #spares: Spare[] = [];
  readonly #all = new Set<Promise<Worker>>();
  #closed = false;

  constructor(
    private readonly start: (confinement: Confinement) => Promise<Worker>,
    private readonly warmUp: (worker: Worker) => Promise<void>,
  ) {}

  async take(confinement: Confinement, key: string, signal: AbortSignal): Promise<Worker> {
    for (;;) {
      const index = this.#spares.findIndex((spare) => spare.key === key);
      const coming = index < 0 ? this.#launch(confinement) : (this.#spares.splice(index, 1)[0] as Spare).worker;
      try {
        const worker = await untilAborted(coming, signal);
        if (worker.isFit() || index < 0) return worker;
        worker.kill();
      } catch (error) {
        discard(coming);
        // A spare failed to start before the run began, and the cause may have passed. Start another.
        if (index < 0 || signal.aborted) throw error;
      }
    }
  }

  count(key: string): number {
    return this.#spares.filter((spare) => spare.key === key).length;
  }

  /** Starts the spares that a confinement lacks, and resolves when the first of them is ready. */
  stock(confinement: Confinement, key: string, wanted = SPARES_PER_CONFINEMENT): Promise<unknown> | undefined {
    for (let next = this.count(key); next < wanted && !this.#closed; next++) {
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
    const ready = launched.then(async (worker) => {
      await untilReady(worker);
      return worker;
    });
    ready.catch(() => discard(launched));
    return ready;
  }
}

function discard(worker: Promise<Worker>): void {
  worker.then((started) => started.kill(), ignore);
}
