import { ignore } from '../../core/async.js';
import { detached } from '../../core/async-context.js';
import type { Lease, RunStore } from '../../core/store.js';
import { tenantOf } from './agents.js';

// Replicas share their counts this often, so that counting costs a busy tenant no write for each run.
const SHARE_MS = 2000;

/** How many bytes each tenant has stored. */
export class Usage {
  /** The same store, which counts what is written through it. */
  readonly store: RunStore;
  #unshared = new Map<string, number>();
  #sharing: Promise<unknown> = Promise.resolve();
  #totals = new Map<string, { stored: Promise<number>; since: number }>();
  readonly #timer = detached(() => setInterval(() => this.#share(), SHARE_MS).unref());

  constructor(
    store: RunStore,
    private readonly keepMs: number,
  ) {
    const counted = async (
      { key }: Lease,
      data: Uint8Array | undefined,
      writing: Promise<boolean>,
    ): Promise<boolean> => {
      const wrote = await writing;
      if (wrote && data) this.#add(tenantOf(key.agent), data.length);
      return wrote;
    };
    this.store = {
      ...store,
      create: (lease, request, deleteInMs) => counted(lease, request, store.create(lease, request, deleteInMs)),
      append: (lease, page, data) => counted(lease, data, store.append(lease, page, data)),
      update: (lease, change) => counted(lease, change.result, store.update(lease, change)),
    };
  }

  async bytesOf(tenant: string): Promise<number> {
    const total = this.#totals.get(tenant) ?? {
      stored: this.#sharing.then(() => this.store.usage(tenant)),
      since: this.#unshared.get(tenant) ?? 0,
    };
    this.#totals.set(tenant, total);
    return (await total.stored) + total.since;
  }

  close(): Promise<unknown> {
    clearInterval(this.#timer);
    return this.#share();
  }

  #add(tenant: string, bytes: number): void {
    this.#unshared.set(tenant, (this.#unshared.get(tenant) ?? 0) + bytes);
    const total = this.#totals.get(tenant);
    if (total) total.since += bytes;
  }

  #share(): Promise<unknown> {
    const counts = this.#unshared;
    this.#unshared = new Map();
    this.#totals = new Map();
    this.#sharing = this.store.addUsage(counts, this.keepMs).catch(ignore);
    return this.#sharing;
  }
}
