import type { Content } from '../core/content.js';
import type { SandboxMode } from '../core/runtime.js';
import type { CallError, PtcDispatchStartEvent } from '../types.js';

type Awaitable<T> = T | PromiseLike<T>;

/** A call as hooks see it. `run_code` itself passes through them too. */
export interface ToolCall {
  readonly callId: string;
  /** Set when a program made the call. */
  readonly parentCallId?: string;
  readonly name: string;
  /** Validated and frozen. */
  readonly arguments: unknown;
  readonly agent: object | undefined;
  readonly signal: AbortSignal;
}

export type Decision = 'allow' | 'deny' | 'ask';

export interface ApprovalRequest extends ToolCall {
  /** The policy's reason, or the model's justification. */
  readonly reason?: string;
  /** Set when the program asks for this wider sandbox, for one run. */
  readonly escalation?: SandboxMode;
}

export interface ToolOutput {
  readonly isError: boolean;
  /** Frozen. Absent on failure. */
  readonly value?: unknown;
  readonly content: readonly Content[];
  readonly error?: CallError;
}

/** Whichever of `value` and `content` is replaced, the other is derived from it. */
export type OutputDecision = { value?: unknown; content?: string | readonly Content[] } | { block: string };

export function checkHooks(hooks: Hooks): void {
  const { policy, approve, outputPolicy, redactEvent, guards = [] } = hooks;
  for (const [name, hook] of Object.entries({ policy, approve, outputPolicy, redactEvent })) {
    if (hook !== undefined && typeof hook !== 'function')
      throw new TypeError(`ctx.${name} must be a function, or left out.`);
  }
  if (!Array.isArray(guards) || guards.some((guard) => typeof guard !== 'function')) {
    throw new TypeError('ctx.guards must be a list of functions, or left out.');
  }
}

/** A hook that throws refuses the call. */
export interface Hooks {
  policy?(call: ToolCall): Awaitable<Decision | { decision: Decision; reason?: string }>;
  /** Only `true` approves. Without this hook, whatever needs approval is denied. */
  approve?(request: ApprovalRequest): Awaitable<boolean>;
  /** Run after approval, just before the body. A returned text is the reason to refuse. */
  guards?: readonly ((call: ToolCall) => Awaitable<string | undefined>)[];
  /** Governs what the program, the model and the log get. Return nothing to pass it as it is. */
  outputPolicy?(call: ToolCall, output: ToolOutput): Awaitable<OutputDecision | undefined>;
  /** Gives the copy of an event that listeners get. If it throws, they get no arguments or content. */
  redactEvent?<Event extends PtcDispatchStartEvent>(event: Event): Event;
}
