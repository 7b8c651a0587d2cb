import { ApplicationFailure, Context } from '@temporalio/activity';
import { onAbort } from '../../core/async.js';
import {
  BatchConflictError,
  type BatchResult,
  type ExecuteRequest,
  type PtcExecutor,
  UnknownBatchError,
} from '../../index.js';
import type { BatchActivities, BatchReference, PassRequest, PassResult } from './passes.js';

export type { BatchActivities, BatchReference } from './passes.js';

export interface ActivityOptions {
  /** Gives each pass its `locals`, such as the user's token. It runs in the worker, so they stay out of the history. */
  locals?(batch: BatchReference): unknown;
}

const HEARTBEAT_MS = 1000;
/** What the executor throws for a request that no retry can mend. */
const PERMANENT_ERRORS = [TypeError, UnknownBatchError, BatchConflictError];

/**
 * The activity that `runBatch`, from `polyptc/temporal/workflow`, calls. Give it to `Worker.create`.
 *
 * @param executor It needs a store that all workers share, and an `approve` that answers `'pause'`.
 */
export function createActivities(executor: PtcExecutor, options: ActivityOptions = {}): BatchActivities {
  async function polyptcPass(request: PassRequest): Promise<PassResult> {
    const context = Context.current();
    const [cancel, handOver] = [new AbortController(), new AbortController()];
    // A shutdown or a missed heartbeat also cancels an activity, and then Temporal starts it again elsewhere.
    const stopListening = onAbort(context.cancellationSignal, () =>
      (context.cancellationDetails?.cancelRequested ? cancel : handOver).abort(context.cancellationSignal.reason),
    );
    const heartbeat = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
    try {
      // Whatever this throws is retried, even a TypeError, which is how `fetch` fails.
      const locals = await options.locals?.({ agent: request.agent, id: request.id });
      const batch = await runPass(executor, request, { locals, signal: cancel.signal, handOver: handOver.signal });
      // A cancelled batch has results too, but its workflow must end as cancelled.
      cancel.signal.throwIfAborted();
      return summaryOf(batch);
    } finally {
      clearInterval(heartbeat);
      stopListening();
    }
  }
  return { polyptcPass };
}

async function runPass(
  executor: PtcExecutor,
  { agent, id, calls, decisions }: PassRequest,
  extra: Pick<ExecuteRequest, 'locals' | 'signal' | 'handOver'>,
): Promise<BatchResult> {
  try {
    if (!calls) return await executor.resume({ agent, id, decisions, ...extra });
    // With no store this throws, where `execute` would make every effect again at each retry.
    await executor.paused(agent);
    return await executor.execute({ agent, id, calls, ...extra });
  } catch (error) {
    const isPermanent = PERMANENT_ERRORS.some((kind) => error instanceof kind);
    throw isPermanent ? ApplicationFailure.fromError(error, { nonRetryable: true }) : error;
  }
}

function summaryOf({ status, approvals, results, concluded }: BatchResult): PassResult {
  return {
    status,
    approvals: approvals.map(({ id, name }) => ({ id, name })),
    isError: results.some(({ isError }) => isError),
    concluded,
  };
}
