import type { Content } from '../core/content.js';
import type { JsonValue } from '../core/json/value.js';
import type { PtcRunResult, SandboxMode } from '../core/runtime.js';
import type { AdditionalContext, CallError, ErrorCode, RunError } from '../types.js';

/** One of the model's calls. */
export interface ModelCall {
  id: string;
  name: string;
  /** Raw JSON text, or an object. */
  arguments: unknown;
}

/** `completed`: the tool returned. `failed`: it threw. `unknown`: it started, and may have had its effect. */
export type CallStatus = 'completed' | 'failed' | 'unknown' | 'never-started';

/** A call that a program made. */
export interface CallSummary {
  id: string;
  name: string;
  /** Once a run's arguments pass 8 MB in all, a large one is kept only as the head and tail of its JSON text. */
  arguments: unknown;
  status: CallStatus;
  /** Set if the program got an error. A completed call has one if its result was invalid or withheld. */
  errorCode?: ErrorCode;
  durationMs: number;
}

/** A file that a program hands to the user. */
export interface RunFile {
  /** Safe to save under. */
  name: string;
  mimeType: string;
  data: Uint8Array;
}

/** What happened in one program. If an output policy changed the result, what the program showed is left out. */
export interface RunSummary {
  /** The `runId` of its events. */
  id: string;
  failure?: RunError;
  /** What the program returned. */
  value?: JsonValue;
  /** What it showed, and then its returned value where the language shows that. */
  output: Content[];
  /** What it printed, as lines. */
  logs: string[];
  /** The lines that the executor adds for the model, such as the list of calls with effects. */
  notes: string[];
  /** As they settled, with those of its nested programs. */
  calls: CallSummary[];
  /** From its submission until its last call settled. */
  durationMs: number;
  files: RunFile[];
  sandbox?: PtcRunResult['sandbox'];
}

export interface CallResult {
  callId: string;
  isError: boolean;
  /** What to show the model. */
  content: Content[];
  error?: CallError;
  /** Set if the call held a program. */
  run?: RunSummary;
}

/** A call that waits for a person. */
export interface PendingApproval {
  /** Its key in `decisions`. */
  id: string;
  name: string;
  arguments: unknown;
  /** The policy's reason, or the model's justification. */
  reason?: string;
  /** Set when a program asks for this wider sandbox. */
  escalation?: SandboxMode;
}

export interface PausedBatch {
  id: string;
  agent?: string;
  approvals: PendingApproval[];
}

export interface BatchResult {
  id: string;
  /** Only a durable batch can be `paused`. */
  status: 'done' | 'paused';
  /** What a paused batch waits for. */
  approvals: PendingApproval[];
  /** One for each call, in order, once the batch is done. */
  results: CallResult[];
  /** Messages for the model, to append after the results. */
  additionalContexts: AdditionalContext[];
  /** Whether a tool ended the model's turn. */
  concluded: boolean;
}
