import { onAbort } from '../core/async.js';
import { messageOf } from '../core/errors.js';
import { decodeJson, encodeJson } from '../core/json/codec.js';
import { shorten } from '../core/text.js';
import { RUN_CODE, type Tool } from '../tools/define.js';
import { toResult } from './call-result.js';
import { type Call, type Caller, currentCall } from './calls/call.js';
import { CallGroup } from './calls/group.js';
import { failure, failureFrom, NOT_DISPATCHED, type Outcome } from './calls/outcome.js';
import { GroupJournal } from './durable/group-journal.js';
import { holdImages } from './images.js';
import { masked } from './masking.js';
import type { BatchResult, CallResult, ModelCall } from './results.js';
import type { Toolbox } from './toolbox.js';

/** The model's calls of one turn. */
interface Batch {
  calls: readonly ModelCall[];
  signal: AbortSignal;
  caller: Caller;
  toolbox: Toolbox;
  runCode: Tool;
}

// Ending a program's process comes before the grace of its own calls starts.
const PROGRAM_STOP_MS = 2000;

export async function runBatch(
  batch: Batch,
): Promise<Pick<BatchResult, 'results' | 'additionalContexts' | 'concluded'>> {
  const { caller, toolbox, signal, runCode } = batch;
  const { config, agentId, pass } = caller;
  const journal = pass && new GroupJournal(pass.records, '', pass.journal);
  const visible = toolbox.visible(agentId);
  const missing = journal?.missingTools([runCode, ...visible]) ?? [];
  const group = new CallGroup({
    caller,
    journal,
    outer: currentCall(),
    maxParallel: config.maxParallelSubCalls,
    admits: (tool) => tool === runCode || toolbox.admits(tool, agentId),
    usage: () => '',
  });
  if (pass) pass.group = group;

  function dispatch({ id, name, arguments: given }: ModelCall, settle: (outcome: Outcome, call?: Call) => void): void {
    if (signal.aborted) return settle(failureFrom(NOT_DISPATCHED));
    const isNamed = (candidate: Tool): boolean => candidate.name === name;
    const tool = name === RUN_CODE ? runCode : (visible.find(isNamed) ?? missing.find(isNamed));
    if (!tool?.direct) return settle(unknownTool(name, tool !== undefined));
    let args: unknown;
    try {
      args = readArguments(given);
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
  const contexts = group.contexts.map((context) => ({ ...context, content: holdImages(context.content) }));
  return { results, additionalContexts: masked(contexts, caller), concluded: group.concluded };
}

function unknownTool(name: string, isForPrograms: boolean): Outcome {
  const fault = isForPrograms
    ? `${name} cannot be called directly`
    : `There is no tool ${JSON.stringify(shorten(String(name), 200))}`;
  const target = isForPrograms ? 'it' : 'the tools in the SDK';
  return failure('UNKNOWN_TOOL', `${fault}. Call run_code with a program that uses ${target}.`);
}

/** A call's arguments, from JSON text or an object, as a value that nobody else holds. */
export function readArguments(given: unknown): unknown {
  return decodeJson(typeof given === 'string' ? given.trim() || '{}' : encodeJson(given ?? {}));
}
