// What the workflow and its activity send each other. All of it goes into Temporal's history, so it holds no
// tool result, and no argument that a program computed.
import type { Approval, ModelCall } from '../../index.js';

/** Names a batch in the store. `executor.resume` with this gives a finished batch's results. */
export interface BatchReference {
  agent?: string;
  id: string;
}

export type Decisions = Record<string, Approval>;

export interface PassRequest extends BatchReference {
  /** For the first pass. */
  calls?: readonly ModelCall[];
  /** For each later one. */
  decisions?: Decisions;
}

/** A call that waits. `executor.paused(agent)` has its arguments. */
export interface WaitingCall {
  /** Its key in a decision. */
  id: string;
  /** The tool's name. */
  name: string;
}

export interface PassResult {
  status: 'done' | 'paused';
  approvals: WaitingCall[];
  /** Whether any of the model's calls failed. */
  isError: boolean;
  concluded: boolean;
}

export interface BatchActivities {
  polyptcPass(request: PassRequest): Promise<PassResult>;
}
