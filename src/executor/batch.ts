import { onAbort } from '../core/async.js';
import type { Content } from '../core/content.js';
import { messageOf } from '../core/errors.js';
import { decodeJson, encodeJson } from '../core/json/codec.js';
import { RUN_CODE, type Tool } from '../tools/define.js';
import type { AdditionalContext, CallError } from '../types.js';
import { CallGroup, type Host } from './calls/group.js';
import { failure, type Outcome } from './calls/outcome.js';
import { notDispatched } from './calls/permission.js';
import type { Config } from './config.js';
import { clipContent } from './report.js';

export interface ModelCall {
  id: string;
  name: string;
  /** Raw JSON text, or an object. */
  arguments: unknown;
}

export interface CallResult {
  callId: string;
  isError: boolean;
  content: Content[];
  error?: CallError;
}

export interface BatchResult {
  /** One for each call, in order. */
  results: CallResult[];
  additionalContexts: AdditionalContext[];
  /** Whether a tool ended the model's turn. */
  concluded: boolean;
}

export interface Batch {
  calls: readonly ModelCall[];
  signal: AbortSignal;
  agent: object | undefined;
  runCode: Tool;
  visible: readonly Tool[];
  isVisible(tool: Tool): boolean;
  host: Host;
  config: Config;
}

// Ending a program's process comes before the grace of its own calls starts.
const PROGRAM_STOP_MS = 2000;

/** Runs the model's own calls. */
export async function runBatch(batch: Batch): Promise<BatchResult> {
  const { agent, host, config, signal, runCode } = batch;
  const isVisible = (tool: Tool): boolean => tool === runCode || batch.isVisible(tool);
  const group = new CallGroup({ host, agent, maxParallel: config.maxParallelSubCalls, isVisible, usage: () => '' });
  const stopListening = onAbort(signal, () => void group.finish(config.cancelGraceMs + PROGRAM_STOP_MS));
  const outcomes = await Promise.all(batch.calls.map((call) => dispatch(call, group, batch)));
  stopListening();
  const results = outcomes.map(({ content, error }, index): CallResult => {
    const callId = (batch.calls[index] as ModelCall).id;
    return {
      callId,
      isError: error !== undefined,
      content: clipContent(content(), config.maxResultChars),
      ...(error && { error }),
    };
  });
  return { results, additionalContexts: group.contexts, concluded: group.concluded };
}

function dispatch(
  { id, name, arguments: given }: ModelCall,
  group: CallGroup,
  batch: Batch,
): Outcome | Promise<Outcome> {
  if (batch.signal.aborted) return failure('ABORTED_BEFORE_DISPATCH', notDispatched().message);
  const tool = name === RUN_CODE ? batch.runCode : batch.visible.find((candidate) => candidate.name === name);
  if (!tool?.direct) {
    const fault = tool ? `${name} cannot be called directly` : `There is no tool ${JSON.stringify(name)}`;
    return failure(
      'UNKNOWN_TOOL',
      `${fault}. Call run_code with a program that uses ${tool ? 'it' : 'the tools in the SDK'}.`,
    );
  }
  let args: unknown;
  try {
    args = decodeJson(typeof given === 'string' ? given.trim() || '{}' : encodeJson(given ?? {}));
  } catch (error) {
    return failure('INVALID_ARGS', `The arguments of ${name} are not valid JSON: ${messageOf(error)}`);
  }
  return group.submit(tool, id, args);
}
