import type { Renderer } from '../../renderers/kit/renderer.js';
import { renderers } from '../../renderers/registry.js';
import { ignore, onAbort, untilAborted } from '../core/async.js';
import type { Content } from '../core/content.js';
import { Gate } from '../core/gate.js';
import { isPlainObject } from '../core/json/value.js';
import { checkKeys } from '../core/options.js';
import { type PtcRuntime, SANDBOX_MODES, type SandboxMode, type SandboxPolicy } from '../core/runtime.js';
import type { RunCodeArguments } from '../prompt/run-code-schema.js';
import { Sdk } from '../prompt/sdk.js';
import type { Tool, ToolContext } from '../tools/define.js';
import { type ToolRegistry, type Tools, toRegistry } from '../tools/registry.js';
import { schemaOf } from '../tools/schemas.js';
import type { Host } from './calls/group.js';
import { CallFailure } from './calls/outcome.js';
import { seekApproval } from './calls/permission.js';
import type { Config } from './config.js';
import { checkHooks, type Hooks } from './hooks.js';
import { runFailed, runProgram } from './run.js';

export interface PtcContext extends Hooks {
  ptcRuntime: PtcRuntime;
  tools: Tools;
  /** Where programs start. It is also their workspace, unless `sandboxPolicy` names another. */
  workingDirectory?: string | ((agent: object | undefined) => string | undefined);
  /** The standing policy. Its mode defaults to the runtime's. */
  sandboxPolicy?: Partial<SandboxPolicy>;
}

const CONTEXT_KEYS =
  'ptcRuntime tools workingDirectory sandboxPolicy policy approve guards outputPolicy redactEvent'.split(' ');

/** One agent's programs. They run one at a time. */
export class AgentPrograms {
  readonly turn = new Gate(1);
  readonly active = new Map<AbortController, Promise<unknown>>();
  mode: SandboxMode | undefined;
  /** Later programs wait for this. It never rejects. */
  cleanup: Promise<unknown> = Promise.resolve();
  /** While set, programs fail with these words. */
  refusal: string | undefined;
  /** Whether a program has run in the agent's retained environment since that was last cleared. */
  hasState = false;

  constructor(readonly owner: object) {}

  /** Stops every program, running or waiting, and resolves when their calls have settled. */
  stop(reason: string | undefined): Promise<unknown> {
    for (const stop of this.active.keys()) stop.abort(reason);
    return Promise.all(this.active.values());
  }
}

/** What `run_code` and program tools share: admission, escalation and the SDK of a tool list. */
export class ProgramRunner {
  readonly renderer: Renderer;
  readonly registry: ToolRegistry;
  readonly #sdks = new WeakMap<readonly Tool[], Sdk>();

  constructor(
    private readonly name: string,
    private readonly ctx: PtcContext,
    private readonly config: Config,
  ) {
    if (typeof ctx?.ptcRuntime?.run !== 'function')
      throw new TypeError('ctx.ptcRuntime is missing. Pass what `await createRuntime(...)` gives.');
    checkHooks(ctx);
    // A misspelt hook would guard nothing. A framework's context may hold anything.
    if (isPlainObject(ctx)) checkKeys('ctx', ctx, CONTEXT_KEYS);
    this.renderer = renderers.get(ctx.ptcRuntime.language);
    this.registry = toRegistry(ctx.tools);
  }

  get canEscalate(): boolean {
    return this.ctx.approve !== undefined && this.ctx.ptcRuntime.sandboxMode !== undefined;
  }

  sdkFor(agent: object | undefined): Sdk {
    const tools = this.registry.visible(agent);
    const sdk = this.#sdks.get(tools) ?? new Sdk(tools.map(schemaOf), this.renderer);
    this.#sdks.set(tools, sdk);
    return sdk;
  }

  modeOf(programs: AgentPrograms): SandboxMode | undefined {
    return programs.mode ?? this.ctx.sandboxPolicy?.mode ?? this.ctx.ptcRuntime.sandboxMode;
  }

  run(programs: AgentPrograms, args: RunCodeArguments, context: ToolContext, host: Host): Promise<Content[]> {
    const stop = new AbortController();
    const running = this.#admit(programs, args, context, host, stop).finally(() => programs.active.delete(stop));
    programs.active.set(stop, running.catch(ignore));
    return running;
  }

  async #admit(
    programs: AgentPrograms,
    args: RunCodeArguments,
    context: ToolContext,
    host: Host,
    stop: AbortController,
  ): Promise<Content[]> {
    const { ptcRuntime: runtime, workingDirectory, sandboxPolicy } = this.ctx;
    const { agent } = context;
    const stopListening = onAbort(context.signal, () => stop.abort());
    let entered = false;
    let started = false;
    try {
      await untilAborted(programs.cleanup, stop.signal);
      await programs.turn.enter(stop.signal);
      entered = true;
      if (programs.refusal) throw runFailed(programs.refusal);
      const standing = this.modeOf(programs);
      const escalation = await escalate(this.name, args, standing, { ...context, signal: stop.signal }, host);
      stop.signal.throwIfAborted();
      started = true;
      const mode = escalation ?? standing;
      const request = {
        program: args.code,
        cwd: typeof workingDirectory === 'function' ? workingDirectory(agent) : workingDirectory,
        timeoutMs: args.timeoutMs,
        sandboxPolicy: mode && { ...sandboxPolicy, mode },
        stateOwner: escalation || !runtime.retainsState ? undefined : programs.owner,
      };
      programs.hasState ||= request.stateOwner !== undefined;
      const isVisible = (tool: Tool): boolean => this.registry.admits(tool.name, agent);
      const { config, canEscalate } = this;
      return await runProgram({
        runtime,
        request,
        tools: this.registry.visible(agent),
        sdk: this.sdkFor(agent),
        isVisible,
        host,
        config,
        context,
        stop,
        canEscalate,
      });
    } catch (error) {
      if (started || !stop.signal.aborted) throw error;
      const { reason } = stop.signal;
      throw typeof reason === 'string'
        ? new CallFailure('CODE_RUN_FAILED', `code run failed (abort): ${reason} The program did not start.`)
        : new CallFailure('ABORTED', 'tool call aborted');
    } finally {
      stopListening();
      if (entered) programs.turn.leave();
    }
  }
}

/** Resolves to the wider mode that was approved, or to nothing if none was asked for. */
async function escalate(
  name: string,
  args: RunCodeArguments,
  standing: SandboxMode | undefined,
  context: ToolContext,
  host: Host,
): Promise<SandboxMode | undefined> {
  const { sandbox_permissions: wanted, justification: reason } = args;
  if (wanted === undefined) return undefined;
  if (standing === undefined)
    throw new CallFailure('INVALID_ARGS', 'This runtime has no sandbox. Leave sandbox_permissions out.');
  if (SANDBOX_MODES.indexOf(wanted) <= SANDBOX_MODES.indexOf(standing)) return undefined;
  if (!reason?.trim())
    throw new CallFailure(
      'INVALID_ARGS',
      `sandbox_permissions ${wanted} needs a justification: say why, in one sentence.`,
    );
  const { callId, agent, signal } = context;
  await seekApproval({ callId, name, arguments: args, agent, signal, reason, escalation: wanted }, host.hooks);
  return wanted;
}
