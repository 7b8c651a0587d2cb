// What an executor needs of a store. A store keeps bytes, and knows nothing of what is in them.

/** The store could not be used. What it held is unchanged. */
export class StoreError extends Error {
  override readonly name = 'StoreError';
}

/** A batch's id is known only to its agent. */
export interface BatchKey {
  agent: string | undefined;
  id: string;
}

export interface StoredBatch {
  status: 'running' | 'paused' | 'done';
  /** What it was created with. */
  request: Uint8Array;
  /** What it waited for at its last pause, or once it is done, its result. */
  result: Uint8Array | undefined;
  /** Whether it has been paused for too long. */
  isExpired: boolean;
}

/** Lets one process at a time write a batch. It lapses unless it is renewed. */
export interface Lease {
  key: BatchKey;
  holder: string;
  durationMs: number;
}

export interface BatchChange {
  status: StoredBatch['status'];
  /** Left out, the stored one stays. */
  result?: Uint8Array;
  /** From now until a pause expires, and until the batch is deleted. */
  expireInMs: number;
  deleteInMs: number;
  /** Whether its process goes on holding it. */
  keepsLease: boolean;
}

/** What `openStore` gives. Hosts call only `close`. Each write is one commit, and may be repeated. */
export interface RunStore extends AsyncDisposable {
  /** The real path of its file, if it has one. */
  readonly file?: string;
  /** Resolves to false, having changed nothing, if the batch exists. */
  create(lease: Lease, request: Uint8Array, deleteInMs: number): Promise<boolean>;
  read(key: BatchKey): Promise<StoredBatch | undefined>;
  /** The `result` of each batch that waits and has not expired, oldest first. Without `of`, every agent's. */
  paused(of?: Pick<BatchKey, 'agent'>): Promise<Uint8Array[]>;
  /** Takes the lease of an unfinished batch, unless another process has it. */
  claim(lease: Lease): Promise<boolean>;
  /** Gives up a lease, so that another process need not wait for it to lapse. */
  release(lease: Lease): Promise<void>;
  /** This and the next two resolve to false, having changed nothing, if the lease has gone to another. */
  renew(lease: Lease): Promise<boolean>;
  update(lease: Lease, change: BatchChange): Promise<boolean>;
  /** Writes the journal's page with this number. Each number can be written once. */
  append(lease: Lease, page: number, data: Uint8Array): Promise<boolean>;
  pages(key: BatchKey): Promise<Uint8Array[]>;
  /** Any process may record decisions, by approval id. The first for each id stands. */
  decide(key: BatchKey, decisions: ReadonlyMap<string, Uint8Array>): Promise<void>;
  decisions(key: BatchKey): Promise<Map<string, Uint8Array>>;
  /** Which programs made an agent's retained variables. `name` is the tool that ran them. */
  readHistory(agent: string | undefined, name: string): Promise<Uint8Array | undefined>;
  writeHistory(agent: string | undefined, name: string, history: Uint8Array, deleteInMs: number): Promise<void>;
  deleteHistories(agent: string | undefined, name?: string): Promise<void>;
  deleteAgent(agent: string | undefined): Promise<void>;
  /** Stores a small record for all replicas, unless the name has one. Resolves to the one that stands. */
  keep(name: string, data: Uint8Array, deleteInMs: number): Promise<Uint8Array>;
  recall(name: string): Promise<Uint8Array | undefined>;
  /** Counts bytes against each tenant for about `keepMs`. Unlike other writes, it counts twice if it is repeated. */
  addUsage(bytes: ReadonlyMap<string, number>, keepMs: number): Promise<void>;
  usage(tenant: string): Promise<number>;
  /** Deletes whatever is past its time. */
  sweep(): Promise<void>;
  close(): Promise<void>;
}
