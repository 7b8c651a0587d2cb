import { randomUUID } from 'node:crypto';
import type { AgentId } from '../core/agent-id.js';
import { onAbort } from '../core/async.js';
import type { Content } from '../core/content.js';
import type { SandboxMode } from '../core/runtime.js';
import type { RunStore } from '../core/store.js';
import type { Prompt } from '../prompt/assemble.js';
import type { RenderRequest } from '../prompt/render.js';
import type { RunCodeArguments } from '../prompt/run-code-schema.js';
import type { SchemaWarning } from '../schema/model.js';
import { RUN_CODE, type Tool } from '../tools/define.js';
import type { AdditionalContext, PtcEvents } from '../types.js';
import { Agents } from './agents.js';
import { runBatch } from './batch.js';
import { type Call, type Caller, currentCall } from './calls/call.js';
import { type PtcConfig, resolveConfig } from './config.js';
import { checkMode, type PtcContext } from './context.js';
import { type Attempt, Batches } from './durable/batches.js';
import { checkDecisions } from './durable/decisions.js';
import { Events } from './events.js';
import { Prompts } from './prompts.js';
import { checkModelCalls, type ExecuteRequest, type ResumeRequest } from './requests.js';
import type { BatchResult, ModelCall, PausedBatch } from './results.js';
import { Run } from './run.js';
import { standingMode } from './setting.js';
import { markAsProgram, Toolbox } from './toolbox.js';

const DISPOSED = 'This executor is disposed. Create another.';

/** Renders the prompt for a set of tools, and runs the model's calls against them. */
export class PtcExecutor implements AsyncDisposable {
  readonly #toolbox: Toolbox;
  readonly #agents: Agents;
  readonly #runCode: Tool<RunCodeArguments, Content[]>;
  readonly #events = new Events();
  readonly #prompts: Prompts;
  readonly #batches: Batches | undefined;
  readonly #disposed = new AbortController();
  #disposal: Promise<void> | undefined;

  constructor(ctx: PtcContext, config: PtcConfig = {}) {
    const toolbox = new Toolbox(RUN_CODE, ctx, resolveConfig(config));
    this.#toolbox = toolbox;
    this.#agents = new Agents(toolbox.config.maxIdleAgents);
    this.#prompts = new Prompts(toolbox, this.#agents);
    this.#batches = ctx.store && new Batches(ctx.store, toolbox.config);
    this.#runCode = {
      name: RUN_CODE,
      description: '',
      parameters: toolbox.parameters,
      direct: true,
      execute: markAsProgram((args, context) =>
        new Run(toolbox, currentCall(context) as Call, args, context).execute(),
      ),
      renderContent: (content) => content,
    };
  }

  /** The agent's prompt as it was first rendered. Later changes to its tools arrive as contexts. */
  prompt(agent?: AgentId): Prompt {
    return this.#agents.of(agent).pinned?.prompt ?? this.repin(agent);
  }

  /** Renders the agent's prompt from its tools as they are now, which costs the provider's cache. */
  repin(agent?: AgentId): Prompt {
    return this.#prompts.pin(agent);
  }

  /** What `renderPrompt` needs in order to give the agent's prompt, with its tools as they are now. */
  renderRequest(agent?: AgentId): RenderRequest & { tools: readonly Tool[] } {
    return this.#prompts.request(agent);
  }

  /** The schema nodes of the agent's tools that had to be widened. */
  warnings(agent?: AgentId): readonly SchemaWarning[] {
    return this.#toolbox.currentSdk(agent).reading.warnings;
  }

  /** Messages that are waiting for the model. `execute` delivers them too, whichever is first. */
  takeContexts(agent?: AgentId): AdditionalContext[] {
    return this.#prompts.takeContexts(agent);
  }

  /** Runs one batch of the model's calls. A failed call is a result. With a store, the batch may pause. */
  async execute(request: ExecuteRequest): Promise<BatchResult> {
    const { calls, agent: agentId, locals, sideBySide, id = randomUUID() } = request;
    this.#disposed.signal.throwIfAborted();
    checkModelCalls(calls);
    const agent = this.#agents.of(agentId);
    if (this.#batches) {
      const mode = standingMode(agent, this.#toolbox);
      const sandbox = mode && { mode, network: this.#toolbox.ctx.sandboxPolicy?.network === true };
      return this.#durably(id, request, (batches, attempt) => batches.execute(attempt, calls, sandbox));
    }
    const who = { agentId, agent, locals, sideBySide, nonce: randomUUID() };
    return agent.track(request.signal, (signal) => this.#runBatch(id, calls, signal, who));
  }

  /** Continues a durable batch, in any process that has the same store and tools, until it is done or pauses again. */
  async resume(request: ResumeRequest): Promise<BatchResult> {
    const decisions = checkDecisions(request.decisions ?? {});
    return this.#durably(request.id, request, (batches, attempt) => batches.resume(attempt, decisions));
  }

  /**
   * The batches that wait for a decision, oldest first: one agent's, or with no argument, every agent's.
   * `paused(undefined)` gives only those that named no agent, so that a user's missing id shows nobody else's.
   */
  async paused(...given: [agent?: string]): Promise<PausedBatch[]> {
    const [agent] = given;
    return this.#batchesOf(agent).paused(given.length > 0 ? { agent } : undefined);
  }

  /** Returns what stops listening. A listener that throws changes no result. */
  on<Name extends keyof PtcEvents>(name: Name, listener: (event: PtcEvents[Name]) => unknown): () => void {
    return this.#events.on(name, listener);
  }

  /** Changes the agent's standing mode now, and resolves when its cancelled programs have settled. */
  setSandboxMode(mode: SandboxMode, agent?: AgentId): Promise<void> {
    checkMode('The mode', mode);
    const record = this.#agents.of(agent);
    return standingMode(record, this.#toolbox) === mode
      ? Promise.resolve()
      : record.changeMode(mode, this.#storeOf(agent));
  }

  /** Clears the agent's retained variables, and queues a notice that tells the model. */
  async reset(agent?: AgentId): Promise<void> {
    if (!this.#toolbox.ctx.ptcRuntime.retainsState) {
      throw new Error('There is nothing to reset: the runtime was created without retainState.');
    }
    this.#storeOf(agent);
    await this.#agents.of(agent).reset(this.#toolbox);
  }

  /** Cancels the agent's calls, releases its environment and forgets it, in the store too. Its scope stays. */
  async disposeAgent(agent?: AgentId): Promise<void> {
    const store = this.#storeOf(agent);
    await this.#agents.dispose(agent);
    await store?.deleteAgent(agent as string | undefined);
  }

  /** Cancels all calls, and releases every agent's environment. The runtime and the store stay their owner's. */
  dispose(): Promise<void> {
    this.#disposed.abort(new Error(DISPOSED));
    this.#disposal ??= this.#agents.disposeAll();
    return this.#disposal;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }

  async #runBatch(
    id: string,
    calls: readonly ModelCall[],
    signal: AbortSignal,
    who: Pick<Caller, 'agentId' | 'agent' | 'locals' | 'sideBySide' | 'nonce' | 'pass'>,
  ): Promise<BatchResult> {
    const toolbox = this.#toolbox;
    const caller = {
      hooks: [toolbox.ctx],
      events: this.#events,
      config: toolbox.config,
      registries: new Set([toolbox.registry]),
      // Last: after a spread at the start, V8 gives each object a class of its own, and every call that reads it slows.
      ...who,
    };
    const batch = await runBatch({ calls, signal, caller, toolbox, runCode: this.#runCode });
    if (!who.pass?.isAbandoned) batch.additionalContexts.push(...this.#contextsAfterBatch(who.agentId));
    return { id, status: 'done', approvals: [], ...batch };
  }

  async #durably(
    id: string,
    request: Omit<ExecuteRequest, 'calls'>,
    go: (batches: Batches, attempt: Attempt) => Promise<BatchResult>,
  ): Promise<BatchResult> {
    const { agent: agentId, locals, sideBySide } = request;
    const batches = this.#batchesOf(agentId);
    if (typeof id !== 'string' || id === '') throw new TypeError("A batch's id must be a string that is not empty.");
    // A program that goes on waiting after this has returned is no longer the caller's to cancel.
    const stop = new AbortController();
    const links = [request.signal, this.#disposed.signal].map((signal) =>
      onAbort(signal, () => stop.abort(signal?.reason)),
    );
    const run: Attempt['run'] = (pass) => {
      const { calls, nonce } = pass.setup.request;
      const agent = this.#agents.of(agentId);
      const who = { agentId, agent, locals, sideBySide, nonce, pass };
      return agent.track(stop.signal, (outer) => pass.run(outer, (signal) => this.#runBatch(id, calls, signal, who)));
    };
    try {
      return await go(batches, {
        key: { agent: agentId as string | undefined, id },
        locals,
        signal: stop.signal,
        handOver: request.handOver,
        run,
      });
    } finally {
      for (const unlink of links) unlink();
    }
  }

  #batchesOf(agent: AgentId | undefined): Batches {
    if (this.#storeOf(agent)) return this.#batches as Batches;
    throw new Error("This executor has no store, so nothing pauses. Give it `store: await openStore('runs.db')`.");
  }

  /** Another process could not tell which object is meant. */
  #storeOf(agent: AgentId | undefined): RunStore | undefined {
    const { store } = this.#toolbox.ctx;
    if (store === undefined || agent === undefined || typeof agent === 'string') return store;
    throw new TypeError("With a store, an agent must be a string, such as the conversation's id, or be left out.");
  }

  /** If `ctx.scope` throws by now, the results are still owed, and the messages wait for the next batch. */
  #contextsAfterBatch(agent: AgentId | undefined): AdditionalContext[] {
    try {
      return this.takeContexts(agent);
    } catch {
      return [];
    }
  }
}
