import { onAbort } from '../core/async.js';
import { messageOf } from '../core/errors.js';
import { decodeJson, encodeJson } from '../core/json/codec.js';
import { RUN_CODE, type Tool } from '../tools/define.js';
import { type Call, type Caller, currentCall } from './calls/call.js';
import { CallGroup } from './calls/group.js';
import { failure, failureFrom, NOT_DISPATCHED, type Outcome } from './calls/outcome.js';
import { clipContent } from './clip.js';
import { masked, maskedRun } from './masking.js';
import type { BatchResult, CallResult, ModelCall, RunSummary } from './results.js';
import type { Toolbox } from './toolbox.js';

/** The model's calls of one turn. */
export interface Batch {
  calls: readonly ModelCall[];
  signal: AbortSignal;
  caller: Caller;
  toolbox: Toolbox;
  runCode: Tool;
}

// Ending a program's process comes before the grace of its own calls starts.
const PROGRAM_STOP_MS = 2000;

export async function runBatch(batch: Batch): Promise<BatchResult> {
  const { caller, toolbox, signal, runCode } = batch;
  const { config, agentId } = caller;
  const visible = toolbox.visible(agentId);
  const group = new CallGroup({
    caller,
    outer: currentCall(),
    maxParallel: config.maxParallelSubCalls,
    admits: (tool) => tool === runCode || toolbox.admits(tool, agentId),
    usage: () => '',
  });

  function dispatch({ id, name, arguments: given }: ModelCall, settle: (outcome: Outcome, call?: Call) => void): void {
    if (signal.aborted) return settle(failureFrom(NOT_DISPATCHED));
    const tool = name === RUN_CODE ? runCode : visible.find((candidate) => candidate.name === name);
    if (!tool?.direct) return settle(unknownTool(name, tool !== undefined));
    let args: unknown;
    try {
      args = decodeJson(typeof given === 'string' ? given.trim() || '{}' : encodeJson(given ?? {}));
    } catch (error) {
      return settle(failure('INVALID_ARGS', `The arguments of ${name} are not valid JSON: ${messageOf(error)}`));
    }
    group.submit(tool, id, args, settle);
  }

  const stopListening = onAbort(signal, () => void group.finish(config.cancelGraceMs + PROGRAM_STOP_MS));
  const results = await Promise.all(
    batch.calls.map(
      (each) =>
        new Promise<CallResult>((resolve) =>
          dispatch(each, (outcome, call) => resolve(toResult(each.id, outcome, call, caller))),
        ),
    ),
  ).finally(stopListening);
  return { results, additionalContexts: masked(group.contexts, caller), concluded: group.concluded };
}

function unknownTool(name: string, isForPrograms: boolean): Outcome {
  const fault = isForPrograms ? `${name} cannot be called directly` : `There is no tool ${JSON.stringify(name)}`;
  const target = isForPrograms ? 'it' : 'the tools in the SDK';
  return failure('UNKNOWN_TOOL', `${fault}. Call run_code with a program that uses ${target}.`);
}

function toResult(callId: string, outcome: Outcome, call: Call | undefined, caller: Caller): CallResult {
  const error = masked(outcome.error, caller);
  const summary = call?.programs.at(-1)?.summary;
  return {
    callId,
    isError: error !== undefined,
    content: clipContent(masked(outcome.content(), caller), caller.config.maxResultChars),
    ...(error && { error }),
    ...(summary && { run: maskedRun(call?.isRedacted ? redacted(summary, outcome) : summary, caller) }),
  };
}

/** Only what the output policy passed may leave. */
function redacted({ id, failure, calls, durationMs, sandbox }: RunSummary, { error }: Outcome): RunSummary {
  const failed = failure && { failure: { kind: failure.kind, message: error?.message ?? '' } };
  return { id, ...failed, output: [], logs: [], notes: [], calls, durationMs, files: [], sandbox };
}
