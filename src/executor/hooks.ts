import type { AgentId } from '../core/agent-id.js';
import type { Content } from '../core/content.js';
import type { SandboxMode } from '../core/runtime.js';
import type { ToolContext } from '../tools/define.js';
import type { CallError, PtcEvent, PtcEvents } from '../types.js';

type Awaitable<T> = T | PromiseLike<T>;

/** A call as hooks see it. `run_code` itself passes through them too. */
export interface ToolCall {
  readonly callId: string;
  /** Set when a program made the call. */
  readonly parentCallId?: string;
  readonly name: string;
  /** Validated and frozen. */
  readonly arguments: unknown;
  readonly agent: AgentId | undefined;
  /** What the host passed to `execute` as `locals`. */
  readonly locals: ToolContext['locals'];
  /** Aborts when the hook's answer is no longer wanted. */
  readonly signal: AbortSignal;
}

export type Decision = 'allow' | 'deny' | 'ask';

export interface ApprovalRequest extends ToolCall {
  /** The policy's reason, or the model's justification. */
  readonly reason?: string;
  /** Set when the program asks for this wider sandbox, for one run. */
  readonly escalation?: SandboxMode;
}

/** Only `true` approves. The program is told the reason for a refusal. */
export type Approval = boolean | { approved: boolean; reason?: string };

export interface ToolOutput {
  readonly isError: boolean;
  /** Frozen. Absent on failure. */
  readonly value?: unknown;
  readonly content: readonly Content[];
  /** Set when this is the raw form of a result that the policy has just passed in its ordinary form. */
  readonly isRaw?: boolean;
  readonly error?: CallError;
  /** The `data` of what the tool threw. The program gets it only if the policy changes nothing. */
  readonly errorData?: unknown;
}

/** Whichever of `value` and `content` is replaced, the other is derived from it. */
export type OutputDecision = { value?: unknown; content?: string | readonly Content[] } | { block: string };

/** A hook that throws refuses the call. */
export interface Hooks {
  /** Decides whether a call goes ahead, is refused, or needs approval. */
  policy?(call: ToolCall): Awaitable<Decision | { decision: Decision; reason?: string }>;
  /**
   * Asks a person. Without this hook, whatever needs approval is denied. With a store it may answer
   * `'pause'`, and the decision then comes through `resume`.
   */
  approve?(request: ApprovalRequest): Awaitable<Approval | 'pause'>;
  /** Run after approval, just before the body. A returned text is the reason to refuse. */
  guards?: readonly ((call: ToolCall) => Awaitable<string | undefined>)[];
  /** Governs what the program, the model and the log get. Return nothing to pass it as it is. */
  outputPolicy?(call: ToolCall, output: ToolOutput): Awaitable<OutputDecision | undefined>;
  /** Gives the copy of an event that listeners get. If it throws, they get no arguments or content. */
  redactEvent?<Event extends PtcEvent>(event: Event, name: keyof PtcEvents): Event;
}
