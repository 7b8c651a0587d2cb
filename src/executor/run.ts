import { onAbort } from '../core/async.js';
import { BindingRejection } from '../core/binding-values.js';
import type { Content } from '../core/content.js';
import { messageOf } from '../core/errors.js';
import type { BindingFunction, BindingNamespace, PtcRunRequest, PtcRuntime } from '../core/runtime.js';
import type { Sdk } from '../prompt/sdk.js';
import { markNested } from '../runtime/nesting.js';
import type { Tool, ToolContext } from '../tools/define.js';
import { Ledger } from './call-log.js';
import { CallGroup, type Host, insideOf } from './calls/group.js';
import { CallFailure } from './calls/outcome.js';
import type { Config } from './config.js';
import { lookupNamespace } from './lookup.js';
import { programContent } from './report.js';

export interface ProgramRequest {
  runtime: PtcRuntime;
  request: Omit<PtcRunRequest, 'bindings' | 'signal'>;
  tools: readonly Tool[];
  sdk: Sdk;
  isVisible(tool: Tool): boolean;
  host: Host;
  config: Config;
  /** The context of the call that holds the program. */
  context: ToolContext;
  /** Aborts when the caller cancels, or with a reason as text when the executor stops the program. */
  stop: AbortController;
  canEscalate: boolean;
}

// A call with effects that outlives its program is better finished than left in doubt.
const FINISH_EFFECTS_MS = 1000;

/** Runs one program on its allowance, and returns once all its calls have settled. */
export async function runProgram(program: ProgramRequest): Promise<Content[]> {
  const { runtime, sdk, config, context, stop } = program;
  const ledger = new Ledger();
  const calls = new CallGroup({
    host: program.host,
    agent: context.agent,
    parentCallId: context.callId,
    maxParallel: config.maxParallelSubCalls,
    isVisible: program.isVisible,
    usage: (tool) => sdk.usage(tool.name),
    onSettled: (invocation, outcome) => ledger.record(invocation, outcome),
  });
  let allowance = Infinity;
  let attempts = 0;

  function attempt(): number {
    if (++attempts <= allowance) return attempts;
    const message =
      `run_code exceeded its limit of ${allowance} tool calls (${config.maxSubCallsPerMinute} per minute of its timeout); call ${allowance + 1} was not dispatched.` +
      ' The program was ended. Look for an endless loop, or spread the work over several programs.';
    stop.abort(message);
    throw new Error(message);
  }

  function bind(tool: Tool): BindingFunction {
    return (args) =>
      calls.submit(tool, `${context.callId}:ptc:${attempt()}`, args).then(({ error, value }) => {
        if (error) throw new BindingRejection(tool.name, error.message);
        return value;
      });
  }

  const bindings = [toolsNamespace(program, bind, attempt), lookupNamespace(sdk, attempt)];
  const spec = resolveSpec(runtime, { ...program.request, bindings, signal: stop.signal });
  if (spec.timeoutMs !== null) allowance = Math.floor((spec.timeoutMs * config.maxSubCallsPerMinute) / 60_000);
  onAbort(stop.signal, () => calls.cancel());
  if (insideOf(context)?.nested) markNested(stop.signal);
  let deadline: NodeJS.Timeout | undefined;
  try {
    const running = runtime.run(spec);
    // A run that times out ends only once its process has, and no queued call may start meanwhile.
    if (spec.timeoutMs !== null) deadline = setTimeout(() => calls.close(), spec.timeoutMs);
    const result = await running.catch((error) => {
      throw runFailed(error);
    });
    const overspent = attempts > allowance;
    if (overspent && spec.stateOwner && runtime.retainsState) await runtime.release(spec.stateOwner);
    calls.close();
    if (result.error?.kind !== 'timeout') await calls.drained(FINISH_EFFECTS_MS);
    await calls.finish(config.cancelGraceMs);
    const own = typeof stop.signal.reason === 'string' && (overspent || result.error?.kind === 'abort');
    const stopped = own
      ? `${stop.signal.reason}${runtime.retainsState && spec.stateOwner ? '\nRetained variables were cleared.' : ''}`
      : undefined;
    const { retainsState } = runtime;
    return programContent({
      result,
      ledger,
      renderer: sdk.renderer,
      cancelled: context.signal.aborted,
      stopped,
      retainsState,
      canEscalate: program.canEscalate,
    });
  } finally {
    clearTimeout(deadline);
    await calls.finish(config.cancelGraceMs);
    passUp(calls, context);
  }
}

function toolsNamespace(
  { tools, sdk }: ProgramRequest,
  bind: (tool: Tool) => BindingFunction,
  attempt: () => number,
): BindingNamespace {
  const functions: Record<string, BindingFunction> = Object.create(null);
  for (const tool of tools) functions[tool.name] = bind(tool);
  for (const [alias, name] of sdk.aliases) functions[alias] ??= functions[name] as BindingFunction;
  return {
    global: 'tools',
    functions,
    errorClass: { name: 'ToolCallError', memberNameProperty: 'toolName' },
    usage(name) {
      attempt();
      return sdk.usage(sdk.aliases.get(name) ?? name);
    },
  };
}

function resolveSpec(runtime: PtcRuntime, request: PtcRunRequest) {
  try {
    return runtime.resolve(request);
  } catch (error) {
    throw runFailed(error);
  }
}

export function runFailed(cause: unknown): CallFailure {
  return new CallFailure('CODE_RUN_FAILED', `code run failed: ${messageOf(cause)}`);
}

function passUp(calls: CallGroup, context: ToolContext): void {
  const inside = insideOf(context);
  for (const deferred of calls.contexts) {
    if (inside) inside.forward(deferred);
    else context.deferContext(deferred.content);
  }
  if (calls.concluded) context.concludeTurn();
}
