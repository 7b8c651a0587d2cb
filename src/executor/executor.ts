import type { Content } from '../core/content.js';
import { SANDBOX_MODES, type SandboxMode } from '../core/runtime.js';
import { assemblePrompt, PROMPT_SOURCE, type Prompt, type PromptSource, usesIndex } from '../prompt/assemble.js';
import { PinnedPrompt } from '../prompt/pin.js';
import { type RuntimeFacts, runCodeSchema } from '../prompt/run-code-schema.js';
import type { Sdk } from '../prompt/sdk.js';
import type { SchemaWarning } from '../schema/model.js';
import { RUN_CODE, type Tool } from '../tools/define.js';
import type { AdditionalContext, PtcEvents } from '../types.js';
import { AgentState } from './agent.js';
import { type BatchResult, type ModelCall, runBatch } from './batch.js';
import { toContent } from './calls/outcome.js';
import { type Config, type PtcConfig, resolveConfig } from './config.js';
import { DispatchLog } from './events.js';
import { ProgramRunner, type PtcContext } from './toolbox.js';

export interface ExecuteRequest {
  calls: readonly ModelCall[];
  signal?: AbortSignal;
  /** Any object, by identity. Calls without one all count as one agent. */
  agent?: object;
}

/** Renders the prompt for a set of tools, and runs the model's calls against them. */
export class PtcExecutor implements AsyncDisposable {
  readonly #ctx: PtcContext;
  readonly #config: Config;
  readonly #runner: ProgramRunner;
  readonly #facts: RuntimeFacts;
  readonly #runCodeSchema: Tool['parameters'];
  readonly #log = new DispatchLog();
  readonly #agents = new WeakMap<object, AgentState>();
  /** The agents that disposal has work to do for. */
  readonly #busy = new Set<AgentState>();
  readonly #prompts = new WeakMap<Sdk, Prompt>();
  #disposal: Promise<void> | undefined;

  constructor(ctx: PtcContext, config: PtcConfig = {}) {
    this.#config = resolveConfig(config);
    this.#runner = new ProgramRunner(RUN_CODE, ctx, this.#config);
    this.#ctx = ctx;
    const { executionInstructions, timeout } = ctx.ptcRuntime;
    this.#facts = { executionInstructions, timeout, canEscalate: this.#runner.canEscalate };
    this.#runCodeSchema = runCodeSchema(this.#runner.renderer, this.#facts);
  }

  /** The agent's prompt as it was first rendered. Later changes to its tools arrive as contexts. */
  prompt(agent?: object): Prompt {
    return this.#stateOf(agent).pinned?.prompt ?? this.repin(agent);
  }

  /** Renders the agent's prompt from its tools as they are now, which costs the provider's cache. */
  repin(agent?: object): Prompt {
    const source = this[PROMPT_SOURCE](agent);
    const { sdk } = source;
    const prompt = this.#prompts.get(sdk) ?? assemblePrompt(source);
    this.#prompts.set(sdk, prompt);
    this.#stateOf(agent).pinned = new PinnedPrompt(prompt, sdk, usesIndex(sdk, this.#config));
    return prompt;
  }

  /** The schema nodes of the agent's tools that had to be widened. */
  warnings(agent?: object): readonly SchemaWarning[] {
    return this.#runner.sdkFor(agent).reading.warnings;
  }

  /** Messages that are waiting for the model. `execute` delivers them too, whichever is first. */
  takeContexts(agent?: object): AdditionalContext[] {
    const { notices, pinned } = this.#stateOf(agent);
    const change = pinned?.catchUp(this.#runner.sdkFor(agent));
    return [
      ...notices.splice(0),
      ...(change ? [{ source: 'tools-changed', content: toContent(change) } as const] : []),
    ];
  }

  /** Runs one batch of the model's calls. A failed call is a result. */
  async execute({ calls, signal, agent }: ExecuteRequest): Promise<BatchResult> {
    if (this.#disposal) throw new Error('This executor is disposed. Create another.');
    if (!Array.isArray(calls)) throw new TypeError('execute needs calls: a list of { id, name, arguments }.');
    const state = this.#stateOf(agent);
    const { registry } = this.#runner;
    const host = {
      hooks: [this.#ctx],
      log: this.#log,
      onDispose: (cleanUp: () => Promise<void>) => void state.cleanUps.add(cleanUp),
    };
    const runCode: Tool<never, Content[]> = {
      name: RUN_CODE,
      description: '',
      parameters: this.#runCodeSchema,
      direct: true,
      execute: (args, context) => this.#runner.run(state.programs, args, context, host),
      renderContent: (content) => content,
    };
    const isVisible = (tool: Tool): boolean => registry.admits(tool.name, agent);
    this.#busy.add(state);
    const batch = await state.track(signal, (stop) =>
      runBatch({
        calls,
        signal: stop,
        agent,
        runCode,
        visible: registry.visible(agent),
        isVisible,
        host,
        config: this.#config,
      }),
    );
    if (!state.needsDisposal) this.#busy.delete(state);
    return { ...batch, additionalContexts: [...batch.additionalContexts, ...this.takeContexts(agent)] };
  }

  /** Returns what stops listening. A listener that throws changes no result. */
  on<Name extends keyof PtcEvents>(name: Name, listener: (event: PtcEvents[Name]) => unknown): () => void {
    return this.#log.on(name, listener);
  }

  /** Changes the agent's standing mode now, and resolves when its cancelled programs have settled. */
  setSandboxMode(mode: SandboxMode, agent?: object): Promise<void> {
    if (!SANDBOX_MODES.includes(mode))
      throw new TypeError(`The mode is ${JSON.stringify(mode)}. Pass one of ${SANDBOX_MODES.join(', ')}.`);
    const state = this.#stateOf(agent);
    return this.#runner.modeOf(state.programs) === mode ? Promise.resolve() : state.changeMode(mode);
  }

  /** Clears the agent's retained variables, and queues a notice that tells the model. */
  async reset(agent?: object): Promise<void> {
    if (!this.#ctx.ptcRuntime.retainsState)
      throw new Error('There is nothing to reset: the runtime was created without retainState.');
    await this.#stateOf(agent).reset();
  }

  /** Cancels the agent's calls, releases its environment and forgets it. */
  async disposeAgent(agent?: object): Promise<void> {
    const state = this.#stateOf(agent);
    await state.dispose();
    this.#agents.delete(agent ?? this);
    this.#busy.delete(state);
  }

  /** Cancels all calls, and releases every agent's environment. The runtime stays its owner's. */
  dispose(): Promise<void> {
    this.#disposal ??= Promise.all([...this.#busy].map((state) => state.dispose())).then(() => this.#busy.clear());
    return this.#disposal;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }

  [PROMPT_SOURCE](agent?: object): PromptSource {
    const directNames = this.#runner.registry.visible(agent).flatMap((tool) => (tool.direct ? tool.name : []));
    return { sdk: this.#runner.sdkFor(agent), directNames, runtime: this.#facts, options: this.#config };
  }

  #stateOf(agent: object | undefined): AgentState {
    const owner = agent ?? this;
    if (Object(owner) !== owner) throw new TypeError('An agent is any object. It is told from others by identity.');
    const state = this.#agents.get(owner) ?? new AgentState(owner, this.#ctx.ptcRuntime);
    this.#agents.set(owner, state);
    return state;
  }
}
