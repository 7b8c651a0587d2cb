import type { AgentId } from '../core/agent-id.js';
import { isRecord } from '../core/json/value.js';
import type { Approval } from './hooks.js';
import type { ModelCall } from './results.js';

export interface ExecuteRequest {
  /** The model's calls of one turn. */
  calls: readonly ModelCall[];
  /** Whose conversation this is. Calls without one all count as one agent. */
  agent?: AgentId;
  /** With a store, a batch whose id its agent has used before is continued, or its result given. By default, a new id. */
  id?: string;
  /** Any value, such as the user's token. Tools and hooks get it. No worker, event or store does. */
  locals?: unknown;
  /**
   * Whether its programs may run while the agent's other programs do. With retained state they take turns all the same.
   * @default false
   */
  sideBySide?: boolean;
  /** Cancels the batch. */
  signal?: AbortSignal;
  /**
   * With a store, gives the batch up without cancelling it, as a process does that is shutting down. Started effects
   * finish first. The request then rejects with this signal's reason, and sending it again, anywhere, continues the batch.
   */
  handOver?: AbortSignal;
}

export interface ResumeRequest extends Omit<ExecuteRequest, 'calls'> {
  id: string;
  /** By approval id. They may answer only some of what the batch waits for. */
  decisions?: Readonly<Record<string, Approval>>;
}

/** A call that is still in its provider's own shape is the host's mistake, which the model could not mend. */
export function checkModelCalls(calls: unknown): void {
  const isCall = (call: unknown): boolean =>
    isRecord(call) && typeof call.name === 'string' && ('arguments' in call || !('input' in call || 'args' in call));
  if (!Array.isArray(calls) || !calls.every(isCall))
    throw new TypeError('execute needs calls: a list of { id, name, arguments }.');
}
