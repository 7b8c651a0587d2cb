import { setMaxListeners } from 'node:events';
import { atMost, type Deferred, deferred } from '../../core/async.js';
import { messageOf } from '../../core/errors.js';
import { checkJson } from '../../core/json/check.js';
import { deepFreeze } from '../../core/json/value.js';
import type { Tool, ToolContext } from '../../tools/define.js';
import type { AdditionalContext } from '../../types.js';
import type { DispatchLog } from '../events.js';
import type { Hooks } from '../hooks.js';
import { failure, type Outcome, toContent } from './outcome.js';
import { notDispatched } from './permission.js';
import { type Invocation, runPipeline } from './pipeline.js';
import { Scheduler } from './scheduler.js';

/** What calls inherit from the executor above them, at any depth. */
export interface Host {
  hooks: readonly Hooks[];
  log: DispatchLog;
  /** Runs `cleanUp` when the calling agent, or the executor, is disposed. */
  onDispose(cleanUp: () => Promise<void>): void;
}

const INSIDE = Symbol('polyptc');

/** A tool's context as a program tool needs it. */
export interface InnerContext extends ToolContext {
  [INSIDE]?: { host: Host; nested: boolean; forward(context: AdditionalContext): void };
}

export function insideOf(context: ToolContext): InnerContext[typeof INSIDE] {
  return (context as InnerContext)[INSIDE];
}

export interface GroupOptions {
  host: Host;
  agent: object | undefined;
  /** Set for a program's calls, which are the ones that are logged. */
  parentCallId?: string;
  maxParallel: number;
  isVisible(tool: Tool): boolean;
  usage(tool: Tool): string;
  onSettled?(invocation: Invocation, outcome: Outcome): void;
}

export function hasEffects(tool: Tool): boolean {
  return tool.hasEffects ?? !tool.isConcurrencySafe;
}

/** The calls of one batch or of one program: scheduled, each settled once, and all awaited. */
export class CallGroup {
  concluded = false;
  readonly #scheduler: Scheduler;
  readonly #closed = new AbortController();
  readonly #cancelled = new AbortController();
  readonly #running = new Set<(outcome: Outcome) => void>();
  readonly #contexts: { order: number; context: AdditionalContext }[] = [];
  #drained: Deferred<void> | undefined;
  #submitted = 0;

  constructor(private readonly options: GroupOptions) {
    this.#scheduler = new Scheduler(options.maxParallel);
    setMaxListeners(0, this.#closed.signal, this.#cancelled.signal);
  }

  /** Deferred context, in the order that its calls were submitted. */
  get contexts(): AdditionalContext[] {
    return this.#contexts.toSorted((a, b) => a.order - b.order).map(({ context }) => context);
  }

  submit(tool: Tool, callId: string, args: unknown): Promise<Outcome> {
    const { host, parentCallId, onSettled } = this.options;
    const invocation = this.#invocation(tool, callId, args);
    const logs = parentCallId !== undefined;
    return new Promise((resolve) => {
      const report = (outcome: Outcome): void => {
        onSettled?.(invocation, outcome);
        resolve(outcome);
      };
      this.#scheduler.submit({
        overlaps: tool.isConcurrencySafe === true,
        drop: () => report(failure('ABORTED_BEFORE_DISPATCH', notDispatched().message)),
        start: (done) => {
          const settle = (outcome: Outcome): void => {
            if (!this.#running.delete(settle)) return;
            if (logs) host.log.settled(invocation, outcome);
            report(outcome);
            done();
            if (this.#running.size === 0) this.#drained?.resolve();
          };
          this.#running.add(settle);
          if (logs) host.log.started(invocation);
          runPipeline(invocation).then(settle, (error) => settle(failure('TOOL_FAILED', messageOf(error))));
        },
      });
    });
  }

  /** No further body starts, and running calls without effects are cancelled. */
  close(): void {
    this.#scheduler.close();
    this.#closed.abort();
  }

  cancel(): void {
    this.close();
    this.#cancelled.abort();
  }

  /** Resolves when no call is running, or after `ms`. */
  async drained(ms: number): Promise<void> {
    if (this.#running.size === 0) return;
    this.#drained ??= deferred();
    await atMost(ms, this.#drained.promise);
  }

  /** Cancels everything, and gives up on whatever has not settled within the grace. */
  async finish(graceMs: number): Promise<void> {
    if (this.#running.size === 0) return this.#scheduler.close();
    this.cancel();
    await this.drained(graceMs);
    const unknown = failure(
      'OUTCOME_UNKNOWN',
      `The call did not settle within ${graceMs} ms of being cancelled. It may yet take effect.`,
    );
    for (const settle of this.#running) settle(unknown);
  }

  #invocation(tool: Tool, callId: string, args: unknown): Invocation {
    const { host, agent, parentCallId, isVisible, usage } = this.options;
    const order = this.#submitted++;
    const forward = (context: AdditionalContext): void => void this.#contexts.push({ order, context });
    const context: InnerContext = {
      callId,
      agent,
      signal: (hasEffects(tool) ? this.#cancelled : this.#closed).signal,
      deferContext: (content) => forward({ source: 'tool', toolName: tool.name, content: toContent(content) }),
      concludeTurn: this.#conclude,
      [INSIDE]: { host, forward, nested: parentCallId !== undefined },
    };
    const admission = this.#closed.signal;
    return {
      tool,
      args: deepFreeze(args),
      hasBigNumbers: checkJson(args).hasBigNumbers,
      parentCallId,
      context,
      hooks: host.hooks,
      admission,
      body: 'not started',
      isVisible: () => isVisible(tool),
      usage: () => usage(tool),
    };
  }

  readonly #conclude = (): void => {
    this.concluded = true;
  };
}
