import type { AgentId } from '../core/agent-id.js';
import type { Content } from '../core/content.js';
import type { SandboxMode } from '../core/runtime.js';
import { assemblePrompt, type Prompt, usesIndex } from '../prompt/assemble.js';
import { PinnedPrompt } from '../prompt/pin.js';
import type { RenderRequest } from '../prompt/render.js';
import type { RunCodeArguments } from '../prompt/run-code-schema.js';
import type { Sdk } from '../prompt/sdk.js';
import type { SchemaWarning } from '../schema/model.js';
import { RUN_CODE, type Tool } from '../tools/define.js';
import type { AdditionalContext, PtcEvents } from '../types.js';
import { Agents } from './agents.js';
import { runBatch } from './batch.js';
import { type Call, currentCall } from './calls/call.js';
import { toContent } from './calls/outcome.js';
import { type PtcConfig, resolveConfig } from './config.js';
import { checkMode, type PtcContext } from './context.js';
import { standingMode } from './escalation.js';
import { Events } from './events.js';
import type { BatchResult, ModelCall } from './results.js';
import { Run } from './run.js';
import { Toolbox } from './toolbox.js';

export interface ExecuteRequest {
  /** The model's calls of one turn. */
  calls: readonly ModelCall[];
  /** Whose conversation this is. Calls without one all count as one agent. */
  agent?: AgentId;
  /** Any value, such as the user's token. Tools and hooks get it. No worker, event or store does. */
  locals?: unknown;
  /**
   * Whether its programs may run while the agent's other programs do. With retained state they take turns all the same.
   * @default false
   */
  sideBySide?: boolean;
  /** Cancels the batch. */
  signal?: AbortSignal;
}

/** Renders the prompt for a set of tools, and runs the model's calls against them. */
export class PtcExecutor implements AsyncDisposable {
  readonly #toolbox: Toolbox;
  readonly #agents: Agents;
  readonly #runCode: Tool<RunCodeArguments, Content[]>;
  readonly #events = new Events();
  readonly #prompts = new WeakMap<Sdk, Prompt>();
  #disposal: Promise<void> | undefined;

  constructor(ctx: PtcContext, config: PtcConfig = {}) {
    const toolbox = new Toolbox(RUN_CODE, ctx, resolveConfig(config));
    this.#toolbox = toolbox;
    this.#agents = new Agents(toolbox.config.maxIdleAgents);
    this.#runCode = {
      name: RUN_CODE,
      description: '',
      parameters: toolbox.parameters,
      direct: true,
      execute: (args, context) => new Run(toolbox, currentCall(context) as Call, args, context).execute(),
      renderContent: (content) => content,
    };
  }

  /** The agent's prompt as it was first rendered. Later changes to its tools arrive as contexts. */
  prompt(agent?: AgentId): Prompt {
    return this.#agents.of(agent).pinned?.prompt ?? this.repin(agent);
  }

  /** Renders the agent's prompt from its tools as they are now, which costs the provider's cache. */
  repin(agent?: AgentId): Prompt {
    const { facts: runtime, config: options } = this.#toolbox;
    const tools = this.#toolbox.visible(agent);
    const sdk = this.#toolbox.sdkOf(tools);
    const directNames = tools.flatMap((tool) => (tool.direct ? tool.name : []));
    const prompt = this.#prompts.get(sdk) ?? assemblePrompt({ sdk, directNames, runtime, options });
    this.#prompts.set(sdk, prompt);
    this.#agents.of(agent).pinned = new PinnedPrompt(prompt, sdk, usesIndex(sdk, options));
    return prompt;
  }

  /** What `renderPrompt` needs in order to give the agent's prompt, with its tools as they are now. */
  renderRequest(agent?: AgentId): RenderRequest & { tools: readonly Tool[] } {
    const { ctx, facts, config } = this.#toolbox;
    return {
      language: ctx.ptcRuntime.language,
      tools: this.#toolbox.visible(agent),
      ptcRuntime: ctx.ptcRuntime,
      maxSandboxMode: facts.maxSandboxMode,
      sdk: config.sdk,
      maxSdkChars: config.maxSdkChars,
    };
  }

  /** The schema nodes of the agent's tools that had to be widened. */
  warnings(agent?: AgentId): readonly SchemaWarning[] {
    return this.#sdkOf(agent).reading.warnings;
  }

  /** Messages that are waiting for the model. `execute` delivers them too, whichever is first. */
  takeContexts(agent?: AgentId): AdditionalContext[] {
    const { notices, pinned } = this.#agents.of(agent);
    const change = pinned?.catchUp(this.#sdkOf(agent));
    return [
      ...notices.splice(0),
      ...(change ? [{ source: 'tools-changed', content: toContent(change) } as const] : []),
    ];
  }

  /** Runs one batch of the model's calls. A failed call is a result. */
  async execute({ calls, agent: agentId, locals, signal, sideBySide }: ExecuteRequest): Promise<BatchResult> {
    if (this.#disposal) throw new Error('This executor is disposed. Create another.');
    if (!Array.isArray(calls)) throw new TypeError('execute needs calls: a list of { id, name, arguments }.');
    const [toolbox, agent] = [this.#toolbox, this.#agents.of(agentId)];
    const caller = {
      agentId,
      agent,
      locals,
      hooks: [toolbox.ctx],
      events: this.#events,
      config: toolbox.config,
      registries: new Set([toolbox.registry]),
      sideBySide,
    };
    const batch = await agent.track(signal, (stop) =>
      runBatch({ calls, signal: stop, caller, toolbox, runCode: this.#runCode }),
    );
    return { ...batch, additionalContexts: [...batch.additionalContexts, ...this.#contextsAfterBatch(agentId)] };
  }

  /** Returns what stops listening. A listener that throws changes no result. */
  on<Name extends keyof PtcEvents>(name: Name, listener: (event: PtcEvents[Name]) => unknown): () => void {
    return this.#events.on(name, listener);
  }

  /** Changes the agent's standing mode now, and resolves when its cancelled programs have settled. */
  setSandboxMode(mode: SandboxMode, agent?: AgentId): Promise<void> {
    checkMode('The mode', mode);
    const record = this.#agents.of(agent);
    return standingMode({ agent: record, toolbox: this.#toolbox }) === mode
      ? Promise.resolve()
      : record.changeMode(mode);
  }

  /** Clears the agent's retained variables, and queues a notice that tells the model. */
  async reset(agent?: AgentId): Promise<void> {
    if (!this.#toolbox.ctx.ptcRuntime.retainsState) {
      throw new Error('There is nothing to reset: the runtime was created without retainState.');
    }
    await this.#agents.of(agent).reset(this.#toolbox);
  }

  /** Cancels the agent's calls, releases its environment and forgets it. Its scope stays. */
  disposeAgent(agent?: AgentId): Promise<void> {
    return this.#agents.dispose(agent);
  }

  /** Cancels all calls, and releases every agent's environment. The runtime stays its owner's. */
  dispose(): Promise<void> {
    this.#disposal ??= this.#agents.disposeAll();
    return this.#disposal;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }

  #sdkOf(agent: AgentId | undefined): Sdk {
    return this.#toolbox.sdkOf(this.#toolbox.visible(agent));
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
