// A pass is one attempt at a durable batch, by the process that holds its lease. It runs the batch from
// the start, against the journal, until the batch is done or every call waits for a person.
import { deferred, ignore, onAbort } from '../../core/async.js';
import { unpackValue } from '../../core/json/pack.js';
import { type BatchChange, type Lease, type RunStore, StoreError } from '../../core/store.js';
import type { Call } from '../calls/call.js';
import type { CallGroup } from '../calls/group.js';
import { previewApproval } from '../calls/pipeline.js';
import type { Config } from '../config.js';
import type { BatchResult, PausedBatch } from '../results.js';
import type { StopReason } from '../stop-reasons.js';
import { Approvals } from './approvals.js';
import { packSummaries } from './endings.js';
import { type Decision, Records } from './entries.js';
import { canRepeat } from './group-journal.js';
import { Journal } from './journal.js';
import type { ProgramJournal } from './program-journal.js';
import type { StoredRequest } from './request.js';

interface PassSetup {
  store: RunStore;
  lease: Lease;
  config: Config;
  request: StoredRequest;
  pages: readonly Uint8Array[];
  decisions: ReadonlyMap<string, Decision>;
  /** Looks for decisions in the store, denying what has expired. */
  poll(): Promise<ReadonlyMap<string, Decision>>;
}

const POLL_MS = 500;
const PAUSED: StopReason = { kind: 'paused', message: 'The run is paused.' };

export class Pass {
  readonly records: Records;
  readonly journal: Journal;
  readonly approvals: Approvals;
  readonly programs = new Set<ProgramJournal>();
  /** The model's own calls. */
  group: CallGroup | undefined;
  /** Once set, the pass is being unwound, and what its calls now end with means nothing. */
  isAbandoned = false;
  /** The calls that have started and cannot be made again. Another process would find their outcome unknown. */
  readonly inDoubt = new Set<Call>();
  /** Set once the batch is being handed over, with what its caller is then told. */
  leaving: { reason: unknown } | undefined;
  readonly #answer = deferred<BatchResult>();
  readonly #stop = new AbortController();
  #ending: Promise<BatchResult> | undefined;
  #changes = 0;
  #isReviewing = false;
  /** Set while the batch is paused with its programs still in this process. */
  #polling: NodeJS.Timeout | undefined;

  constructor(readonly setup: PassSetup) {
    const { store, lease, pages, decisions } = setup;
    const bytes = pages.reduce((sum, page) => sum + page.length, 0);
    this.records = new Records(pages);
    this.journal = new Journal(store, lease, pages.length, this.records.hasOverflowed ? Infinity : bytes, (error) =>
      this.#abandon(() => Promise.reject(error)),
    );
    this.journal.progress = () => [...this.programs].flatMap((program) => program.progress());
    this.approvals = new Approvals(this.records, this.journal, () => this.changed());
    this.approvals.decide(decisions);
  }

  /** Settles when the batch is done or paused. A program that cannot be repeated is still waiting then. */
  get answer(): Promise<BatchResult> {
    return this.#answer.promise;
  }

  get isWaitingInProcess(): boolean {
    return this.#polling !== undefined;
  }

  /** Resolves when nothing of the batch is left in this process. */
  async run(signal: AbortSignal, runBatch: (stop: AbortSignal) => Promise<BatchResult>): Promise<void> {
    // When the executor goes, a pause stays a pause.
    const stopListening = onAbort(signal, () => (this.#polling ? this.#suspend() : this.#stop.abort()));
    try {
      const result = await runBatch(this.#stop.signal);
      clearInterval(this.#polling);
      this.#answer.resolve(await (this.#ending ?? this.#finish(result)));
    } catch (error) {
      this.#answer.reject(error);
      await this.setup.store.release(this.setup.lease).catch(ignore);
    } finally {
      stopListening();
      clearInterval(this.#polling);
      this.journal.close();
    }
  }

  /** Throws the error. If it is the store's, the batch stops with it, and can be continued later. */
  readonly fail = (error: unknown): never => {
    if (error instanceof StoreError) this.#abandon(() => Promise.reject(error));
    throw error;
  };

  /** A call was made, has ended or has begun to wait, so the batch may have come to a stand. */
  changed(): void {
    this.#changes++;
    this.#leaveIfSafe();
    if (this.#isReviewing || !this.approvals.isAnyWaiting) return;
    this.#isReviewing = true;
    this.#review().catch(ignore);
  }

  /** Leaves the batch to another process, once no call is in doubt. A program that cannot be repeated goes on here. */
  handOver(reason: unknown): void {
    if (![...this.programs].every(({ isRepeatable, run }) => isRepeatable && canRepeat(run.call.tool))) return;
    this.leaving = { reason };
    this.#leaveIfSafe();
  }

  #leaveIfSafe(): void {
    const { leaving, journal } = this;
    if (leaving === undefined || this.inDoubt.size > 0 || journal.isSealed || this.#stop.signal.aborted) return;
    this.#abandon(() => journal.flush().then(() => Promise.reject(leaving.reason)));
  }

  /** If its programs wait in this process, hands them any new decisions. */
  async takeDecisions(): Promise<void> {
    const decisions = this.#polling && (await this.setup.poll());
    if (!decisions || !this.#polling || !this.approvals.decide(decisions)) return;
    clearInterval(this.#polling);
    this.#polling = undefined;
    this.changed();
    await this.journal.update(this.#change('running', undefined, true));
  }

  /** Pauses once every program has made all the calls that it can, and `approve` has heard of each that is queued. */
  async #review(): Promise<void> {
    let groups: CallGroup[] | undefined;
    for (let seen = -1; seen !== this.#changes; ) {
      await new Promise(setImmediate);
      seen = this.#changes;
      groups = this.group && this.approvals.blockedGroups(this.group);
      await Promise.all(groups?.map(({ run }) => run?.journal?.idle()) ?? []);
      for (const call of groups?.flatMap(({ queued }) => queued) ?? []) await previewApproval(call);
    }
    this.#isReviewing = false;
    if (groups === undefined || this.journal.isSealed || this.#stop.signal.aborted) return;
    const repeats = groups.every(({ run }) => !run || (run.journal?.isRepeatable && canRepeat(run.call.tool)));
    if (repeats) this.#suspend();
    else await this.#waitInProcess();
  }

  #suspend(): void {
    this.#abandon(() => this.#recordPause(false));
  }

  async #waitInProcess(): Promise<void> {
    this.#polling ??= setInterval(() => this.takeDecisions().catch(ignore), POLL_MS).unref();
    this.#answer.resolve(await this.#recordPause(true));
  }

  async #recordPause(keepsLease: boolean): Promise<BatchResult> {
    const { agent, id } = this.setup.lease.key;
    const paused: PausedBatch = { id, agent, approvals: this.approvals.pending };
    const packed = packSummaries(paused);
    this.journal.flush().catch(ignore);
    await this.journal.update(this.#change('paused', packed, keepsLease));
    return pausedResult(packed);
  }

  async #finish(result: BatchResult): Promise<BatchResult> {
    await this.journal.update(this.#change('done', packSummaries(result), false));
    return result;
  }

  /** The journal is sealed first, so that the unwinding is not taken for what happened. */
  #abandon(end: () => Promise<BatchResult>): void {
    if (this.isAbandoned) return;
    this.isAbandoned = true;
    this.#ending = end();
    this.#ending.catch(ignore);
    this.journal.close();
    for (const { run } of this.programs) run.stop(PAUSED);
    this.#stop.abort();
  }

  #change(status: BatchChange['status'], result: Uint8Array | undefined, keepsLease: boolean): BatchChange {
    const { pauseTimeoutMs, keepMs } = this.setup.config;
    return {
      status,
      result,
      keepsLease,
      expireInMs: pauseTimeoutMs,
      deleteInMs: keepMs + (status === 'done' ? 0 : pauseTimeoutMs),
    };
  }
}

export function pausedResult(packed: Uint8Array): BatchResult {
  const { id, approvals } = unpackValue(packed) as PausedBatch;
  return { id, status: 'paused', approvals, results: [], additionalContexts: [], concluded: false };
}
