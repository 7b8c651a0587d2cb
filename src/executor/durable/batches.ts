import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ignore, onAbort } from '../../core/async.js';
import { packValue, unpackValue } from '../../core/json/pack.js';
import type { BatchKey, Lease, RunStore, StoredBatch } from '../../core/store.js';
import type { Config } from '../config.js';
import type { BatchResult, ModelCall, PausedBatch } from '../results.js';
import { approvalIds, settleDecisions } from './decisions.js';
import type { Decision } from './entries.js';
import { BatchConflictError, UnknownBatchError } from './errors.js';
import { LEASE_MS, LeaseLostError } from './journal.js';
import { Pass, pausedResult } from './pass.js';
import { areSameCalls, type StoredRequest, storableCalls } from './request.js';

/** One `execute` or `resume`. */
export interface Attempt {
  key: BatchKey;
  locals: unknown;
  signal: AbortSignal;
  handOver: AbortSignal | undefined;
  /** Runs the batch in this process, and resolves when nothing of it is left here. */
  run(pass: Pass): Promise<void>;
}

const MAX_POLL_MS = 200;
const SWEEP_MS = 60_000;

/** Takes a durable batch to its end or its next pause, in this process or by waiting for the one that has it. */
export class Batches {
  readonly #passes = new Map<string, Pass>();
  #sweptAt = -Infinity;

  constructor(
    private readonly store: RunStore,
    private readonly config: Config,
  ) {}

  async execute(
    attempt: Attempt,
    given: readonly ModelCall[],
    sandbox: StoredRequest['sandbox'],
  ): Promise<BatchResult> {
    const { key } = attempt;
    const { pauseTimeoutMs, keepMs } = this.config;
    const [nonce, calls, lease] = [randomUUID(), storableCalls(given), newLease(key)];
    attempt.handOver?.throwIfAborted();
    this.#sweep();
    for (;;) {
      if (await this.store.create(lease, packValue({ nonce, calls, sandbox }), pauseTimeoutMs + keepMs)) {
        return (await this.#pass(attempt, lease, { nonce, calls: [...given], sandbox })) ?? this.resume(attempt);
      }
      const batch = await this.store.read(key);
      if (batch === undefined) continue;
      if (areSameCalls(requestOf(batch).calls, calls)) return this.resume(attempt);
      throw new BatchConflictError(
        `The batch ${JSON.stringify(key.id)} was made with other calls. Give each batch an id of its own.`,
      );
    }
  }

  async resume(attempt: Attempt, given?: ReadonlyMap<string, Decision>): Promise<BatchResult> {
    const { key, signal } = attempt;
    for (let pollMs = 2; ; pollMs = Math.min(pollMs * 1.5, MAX_POLL_MS)) {
      signal.throwIfAborted();
      const batch = await this.#read(key);
      if (batch.status === 'done') return unpackValue(batch.result as Uint8Array) as BatchResult;
      const decisions = await settleDecisions(this.store, key, batch, given);
      given = undefined;
      if (batch.status === 'paused' && !approvalIds(batch).some((id) => decisions.has(id))) {
        return pausedResult(batch.result as Uint8Array);
      }
      attempt.handOver?.throwIfAborted();
      const [here, lease] = [this.#passes.get(nameOf(key)), newLease(key)];
      if (here) await this.#wake(here, attempt);
      else if (await this.store.claim(lease)) {
        const result = await this.#pass(attempt, lease, requestOf(batch), batch);
        if (result) return result;
      }
      await sleep(pollMs);
    }
  }

  async paused(of?: Pick<BatchKey, 'agent'>): Promise<PausedBatch[]> {
    return (await this.store.paused(of)).map((packed) => unpackValue(packed) as PausedBatch);
  }

  /** Resolves to nothing if another process took the batch over meanwhile. */
  async #pass(
    attempt: Attempt,
    lease: Lease,
    request: StoredRequest,
    batch?: StoredBatch,
  ): Promise<BatchResult | undefined> {
    const { store, config } = this;
    const { key } = lease;
    const poll = async (): Promise<Map<string, Decision>> => settleDecisions(store, key, await this.#read(key));
    try {
      const [pages, decisions] = batch ? await Promise.all([store.pages(key), poll()]) : [[], new Map()];
      // Cancelled before it starts, a pass would end the batch with its earlier effects unreported.
      if (batch) attempt.signal.throwIfAborted();
      const pass = new Pass({ store, lease, config, request, pages, decisions, poll });
      if (batch) {
        // Taking the next page shuts out a holder that has only stood still.
        pass.journal.add({ kind: 'takeover' });
        await pass.journal.flush();
      }
      this.#passes.set(nameOf(key), pass);
      const running = attempt.run(pass).finally(() => this.#passes.delete(nameOf(key)));
      const stopListening = onAbort(attempt.handOver, () => pass.handOver(attempt.handOver?.reason));
      return await Promise.race([pass.answer, running.then(() => pass.answer)]).finally(stopListening);
    } catch (error) {
      if (error instanceof LeaseLostError) return undefined;
      store.release(lease).catch(ignore);
      throw error;
    }
  }

  /** The calls that a decision lets start get the newer `locals`, since a token may have expired in the pause. */
  #wake(pass: Pass, { locals }: Attempt): Promise<void> {
    if (pass.isWaitingInProcess && pass.group && locals !== undefined) {
      for (const { caller } of [pass.group, ...Array.from(pass.programs, ({ run }) => run)]) caller.locals = locals;
    }
    return pass.takeDecisions();
  }

  async #read(key: BatchKey): Promise<StoredBatch> {
    const batch = await this.store.read(key);
    if (batch) return batch;
    throw new UnknownBatchError(`This agent has no batch ${JSON.stringify(key.id)}. It may have been deleted.`);
  }

  #sweep(): void {
    if (performance.now() - this.#sweptAt < Math.min(SWEEP_MS, this.config.keepMs)) return;
    this.#sweptAt = performance.now();
    this.store.sweep().catch(ignore);
  }
}

function newLease(key: BatchKey): Lease {
  return { key, holder: randomUUID(), durationMs: LEASE_MS };
}

function nameOf({ agent, id }: BatchKey): string {
  return JSON.stringify([agent, id]);
}

function requestOf(batch: StoredBatch): StoredRequest {
  return unpackValue(batch.request) as StoredRequest;
}
