import { ApplicationFailure, Context } from '@temporalio/activity';
import { onAbort } from '../../core/async.js';
import { BatchConflictError, type PtcExecutor, UnknownBatchError } from '../../index.js';
import type { BatchActivities, BatchReference, PassRequest, PassResult } from './passes.js';

export type { BatchActivities, BatchReference } from './passes.js';

export interface ActivityOptions {
  /** Gives each pass its `locals`, such as the user's token. It runs in the worker, so they stay out of the history. */
  locals?(batch: BatchReference): unknown;
}

const HEARTBEAT_MS = 1000;
const LASTING = [TypeError, UnknownBatchError, BatchConflictError];

/**
 * The activity that `runBatch`, from `polyptc/temporal/workflow`, calls. Give it to `Worker.create`.
 *
 * @param executor It needs a store that all workers share, and an `approve` that answers `'pause'`.
 */
export function createActivities(executor: PtcExecutor, options: ActivityOptions = {}): BatchActivities {
  async function polyptcPass({ agent, id, calls, decisions }: PassRequest): Promise<PassResult> {
    const context = Context.current();
    const [cancel, leave] = [new AbortController(), new AbortController()];
    // A shutdown or a missed heartbeat also cancels an activity, and then Temporal starts it again elsewhere.
    const stopListening = onAbort(context.cancellationSignal, () =>
      (context.cancellationDetails?.cancelRequested ? cancel : leave).abort(context.cancellationSignal.reason),
    );
    const heartbeat = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
    try {
      const locals = await options.locals?.({ agent, id });
      const request = { agent, id, locals, signal: cancel.signal, handOver: leave.signal };
      // With no store this throws, where `execute` would make every effect again at each retry.
      if (calls) await executor.paused(agent);
      const batch = await (calls
        ? executor.execute({ ...request, calls })
        : executor.resume({ ...request, decisions }));
      return {
        status: batch.status,
        approvals: batch.approvals.map((approval) => ({ id: approval.id, name: approval.name })),
        isError: batch.results.some(({ isError }) => isError),
        concluded: batch.concluded,
      };
    } catch (error) {
      if (LASTING.some((kind) => error instanceof kind))
        throw ApplicationFailure.fromError(error, { nonRetryable: true });
      throw error;
    } finally {
      clearInterval(heartbeat);
      stopListening();
    }
  }
  return { polyptcPass };
}
