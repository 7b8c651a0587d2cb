import type { Call, Caller } from './calls/call.js';
import type { Outcome } from './calls/outcome.js';
import { clipContent } from './clip.js';
import { holdImages } from './images.js';
import { masked, maskedRun } from './masking.js';
import type { CallResult, RunSummary } from './results.js';

/** The result of one of the model's calls. There is no `call` if it was refused before it was queued. */
export function toResult(callId: string, outcome: Outcome, call: Call | undefined, caller: Caller): CallResult {
  if (call?.recordedResult) return call.recordedResult;
  const error = masked(outcome.error, caller);
  const summary = call?.programs.at(-1)?.summary;
  return {
    callId,
    isError: error !== undefined,
    content: clipContent(masked(holdImages(outcome.content()), caller), caller.config.maxResultChars),
    ...(error && { error }),
    ...(summary && { run: maskedRun(call?.isRedacted ? redacted(summary, outcome) : summary, caller) }),
  };
}

/** Only what the output policy passed may leave. */
function redacted({ id, failure, calls, durationMs, files, sandbox }: RunSummary, { error }: Outcome): RunSummary {
  const failed = failure && { failure: { kind: failure.kind, message: error?.message ?? '' } };
  return { id, ...failed, output: [], logs: [], notes: [], calls, durationMs, files, sandbox };
}
