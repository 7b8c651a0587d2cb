import { ignore } from '../../core/async.js';
import { packValue } from '../../core/json/pack.js';
import type { BatchChange, Lease, RunStore } from '../../core/store.js';
import type { Entry } from './entries.js';

/** Another process has taken the batch over, or it was deleted. */
export class LeaseLostError extends Error {}

export const LEASE_MS = 10_000;
export const RENEW_MS = 2500;
const PAGE_BYTES = 4 * 2 ** 20;
const MAX_BYTES = 256 * 2 ** 20;
const ENTRY_BYTES = 60;

/** Writes a batch's entries, in pages, and keeps its lease. Entries wait in memory until something needs them stored. */
export class Journal {
  /** Gives the entries that go at the end of each page. */
  progress: () => Entry[] = () => [];
  /** Once set, nothing more is recorded. */
  isSealed = false;
  #pending: (Entry | (() => Entry))[] = [];
  #pendingBytes = 0;
  #writes: Promise<unknown> = Promise.resolve();
  #renewedAt = performance.now();
  readonly #timer: NodeJS.Timeout;

  /** `bytes` and `page` say how much it holds already. After `onFailure`, every write fails. */
  constructor(
    private readonly store: RunStore,
    private readonly lease: Lease,
    private page: number,
    public bytes: number,
    private readonly onFailure: (error: unknown) => void,
  ) {
    this.#timer = setInterval(() => this.#keepAlive().catch(ignore), RENEW_MS).unref();
  }

  get hasOverflowed(): boolean {
    return this.bytes > MAX_BYTES;
  }

  /** Whether this process has stood still for so long that another may have taken over. */
  get isStale(): boolean {
    return performance.now() - this.#renewedAt > LEASE_MS - RENEW_MS;
  }

  /** An entry that is costly to make, and may never be stored, is given as a function. */
  add(entry: Entry | (() => Entry), bytes = 0): void {
    if (this.isSealed) return;
    const hadRoom = !this.hasOverflowed;
    this.#pending.push(entry);
    this.#pendingBytes += bytes + ENTRY_BYTES;
    this.bytes += bytes + ENTRY_BYTES;
    if (hadRoom && this.hasOverflowed) this.#pending.push({ kind: 'overflow' });
    if (this.#pendingBytes > PAGE_BYTES) this.flush().catch(ignore);
  }

  /** Resolves when every entry so far is stored. */
  flush(): Promise<unknown> {
    if (this.#pending.length === 0) return this.#writes;
    const entries = [...this.#pending, ...this.progress()];
    this.#pending = [];
    this.#pendingBytes = 0;
    return this.#write(() => {
      const data = packValue(entries.map((entry) => (typeof entry === 'function' ? entry() : entry)));
      return this.store.append(this.lease, this.page++, data);
    });
  }

  async renew(): Promise<void> {
    const askedAt = performance.now();
    await this.#write(() => this.store.renew(this.lease));
    this.#renewedAt = askedAt;
  }

  update(change: BatchChange): Promise<unknown> {
    if (!change.keepsLease) this.close();
    return this.#write(() => this.store.update(this.lease, change));
  }

  /** Records nothing more, and stops renewing the lease. */
  close(): void {
    this.isSealed = true;
    clearInterval(this.#timer);
  }

  async #keepAlive(): Promise<void> {
    await Promise.all([this.renew(), this.flush()]);
  }

  /** One at a time. A write that is refused means that the lease is gone. */
  #write(work: () => Promise<boolean>): Promise<unknown> {
    this.#writes = this.#writes.then(async () => {
      if (!(await work())) throw new LeaseLostError();
    });
    this.#writes.catch(this.onFailure);
    return this.#writes;
  }
}
