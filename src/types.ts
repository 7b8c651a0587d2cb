// Event types, for hosts and for clients. Nothing here or below imports Node.
import type { Content } from './core/content.js';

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
  | 'CODE_RUN_FAILED';

export interface CallError {
  code: ErrorCode;
  message: string;
}

/** A program's call has left the queue. Policy has not seen it yet. */
export interface PtcDispatchStartEvent {
  parentCallId: string;
  /** `<parent>:ptc:<n>`, where n counts the program's attempts from 1. */
  subCallId: string;
  name: string;
  /** An integer past ±(2^53−1) is logged as its digits, since JSON.stringify refuses a bigint. */
  arguments: PlainJson;
}

/** The same call has settled. Each start has exactly one. */
export interface PtcDispatchEvent extends PtcDispatchStartEvent {
  isError: boolean;
  content: readonly Content[];
  error?: CallError;
  meta?: PlainJson;
}

export interface PtcEvents {
  'tool/ptc-dispatch-start': PtcDispatchStartEvent;
  'tool/ptc-dispatch': PtcDispatchEvent;
}

/** A message for the model, to append after a batch's results. */
export interface AdditionalContext {
  /** `tool`: a tool deferred it. `tools-changed` and `reset` come from the executor. */
  source: 'tool' | 'tools-changed' | 'reset';
  toolName?: string;
  content: Content[];
}
