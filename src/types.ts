// Event types, for hosts and for clients. Nothing here or below imports Node.
import type { Content } from './core/content.js';
import type { FailureKind } from './core/runtime.js';

export type { Content, ImageContent, TextContent } from './core/content.js';

export type PlainJson = null | boolean | number | string | readonly PlainJson[] | { readonly [key: string]: PlainJson };

export type ErrorCode =
  | 'UNKNOWN_TOOL'
  | 'INVALID_ARGS'
  | 'DENIED'
  | 'TOOL_FAILED'
  | 'INVALID_TOOL_OUTPUT'
  | 'OUTPUT_BLOCKED'
  | 'ABORTED'
  | 'ABORTED_BEFORE_DISPATCH'
  | 'OUTCOME_UNKNOWN'
  | 'CODE_RUN_FAILED'
  // Only in events: the batch paused, and the call starts again when it is resumed.
  | 'PAUSED';

export interface CallError {
  code: ErrorCode;
  message: string;
}

/**
 * Why a run failed. `not-started`: it was refused before the runtime saw it. A durable run may also have
 * `diverged` from its journal, been `interrupted` in a call by a crash, or been `lost` with its process.
 */
export interface RunError {
  kind: FailureKind | 'not-started' | 'diverged' | 'interrupted' | 'lost';
  message: string;
}

/** What every event has. */
export interface PtcEvent {
  runId: string;
  /** Milliseconds since 1970. */
  time: number;
  /** Present if the agent is a string. */
  agent?: string;
  /** The tool that is called. For the events of a run, that is `run_code` or a program tool. */
  name: string;
  /** An integer past ±(2^53−1) is logged as its digits, since JSON.stringify refuses a bigint. */
  arguments?: PlainJson;
}

/** A program was submitted. It may still have to wait for its turn, for approval or for a worker. */
export interface PtcRunStartEvent extends PtcEvent {
  /** The call that holds the program. */
  callId: string;
  /** The run whose call led to this one. */
  parentRunId?: string;
  /** Set if a durable run is going on from its journal. */
  resumed?: true;
  arguments: PlainJson;
}

/** The program printed this. With an output policy, which has yet to see it, there is no such event. */
export interface PtcRunOutputEvent extends PtcEvent {
  callId: string;
  text: string;
}

/** The run and all its calls have ended. Each start has exactly one. */
export interface PtcRunEndEvent extends PtcEvent {
  callId: string;
  durationMs: number;
  /** With an output policy, the message is empty. */
  failure?: RunError;
  /** Set if a durable run has only left this process. It starts again, under the same id, when it is resumed. */
  paused?: true;
}

/** A program's call has left the queue. Policy has not seen it yet. */
export interface PtcDispatchStartEvent extends PtcEvent {
  parentCallId: string;
  /** `<parent>:ptc:<n>`, where n counts the program's attempts from 1. */
  subCallId: string;
  arguments: PlainJson;
}

/** The same call has settled. Each start has exactly one. */
export interface PtcDispatchEvent extends PtcDispatchStartEvent {
  durationMs: number;
  isError: boolean;
  content: readonly Content[];
  error?: CallError;
  meta?: PlainJson;
}

export interface PtcEvents {
  'run/start': PtcRunStartEvent;
  'run/output': PtcRunOutputEvent;
  'run/end': PtcRunEndEvent;
  'tool/ptc-dispatch-start': PtcDispatchStartEvent;
  'tool/ptc-dispatch': PtcDispatchEvent;
}

/** A message for the model, to append after a batch's results. */
export interface AdditionalContext {
  /** `tool`: a tool deferred it. The others come from the executor. */
  source: 'tool' | 'tools-changed' | 'environment-changed' | 'reset';
  toolName?: string;
  content: Content[];
}
