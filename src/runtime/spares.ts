import { ignore } from '../core/async.js';
import type { Worker } from './connection/worker.js';

/** So many spares are kept for good. Any more go after a quiet time. */
export const LASTING_SPARES = 6;
const QUIET_MS = 60_000;
const REMEMBERED_KEYS = 4096;
// A key that comes again within so many runs may well have two at once.
const BUSY_GAP = 3;

export interface Spare {
  key: string;
  worker: Promise<Worker>;
}

/** The workers that wait for a run, oldest first, and the rules for how many each key deserves. */
export class Spares {
  /** Each with the count of runs when it came. */
  readonly #waiting = new Map<Spare, number>();
  /** When each key last had a run, and when before that. */
  readonly #uses = new Map<string, { last: number; before: number | undefined }>();
  readonly #trimming = setTimeout(() => this.#trim(LASTING_SPARES), QUIET_MS).unref();
  #runs = 0;

  constructor(private readonly capacity: number) {}

  has(spare: Spare): boolean {
    return this.#waiting.has(spare);
  }

  of(key: string | undefined): Spare[] {
    return [...this.#waiting.keys()].filter((spare) => spare.key === key);
  }

  add(spare: Spare): void {
    this.#waiting.set(spare, this.#runs);
    this.#trim(this.capacity);
    this.#trimming.refresh();
  }

  take(key: string | undefined): Spare | undefined {
    const [spare] = this.of(key);
    if (spare) this.#waiting.delete(spare);
    return spare;
  }

  discardOldest(): Spare | undefined {
    const [oldest] = this.#waiting.keys();
    if (oldest && this.#waiting.delete(oldest)) discard(oldest.worker);
    return oldest;
  }

  noteRun(key: string): void {
    const before = this.#uses.get(key)?.last;
    this.#uses.delete(key);
    this.#uses.set(key, { last: ++this.#runs, before });
    if (this.#uses.size > REMEMBERED_KEYS) this.#uses.delete(this.#uses.keys().next().value as string);
  }

  /**
   * Whether a key should have another spare. When more keys take turns than there is room for, each would push out the
   * spare that is needed next. So a key displaces only one that has waited since before its previous run.
   */
  lacks(key: string): boolean {
    const { last = 0, before } = this.#uses.get(key) ?? {};
    if (this.of(key).length >= (before !== undefined && last - before <= BUSY_GAP ? 2 : 1)) return false;
    const [oldest = 0] = this.#waiting.values();
    return this.#waiting.size < this.capacity || oldest < (before ?? last);
  }

  close(): void {
    clearTimeout(this.#trimming);
  }

  #trim(size: number): void {
    while (this.#waiting.size > size) this.discardOldest();
  }
}

export function discard(worker: Promise<Worker>): void {
  worker.then((started) => started.kill(), ignore);
}
