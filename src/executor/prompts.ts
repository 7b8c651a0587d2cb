import type { AgentId } from '../core/agent-id.js';
import { assemblePrompt, type Prompt } from '../prompt/assemble.js';
import { environmentSection } from '../prompt/environment.js';
import { PinnedPrompt } from '../prompt/pin.js';
import type { RenderRequest } from '../prompt/render.js';
import type { Sdk } from '../prompt/sdk.js';
import type { Tool } from '../tools/define.js';
import type { AdditionalContext } from '../types.js';
import type { Agent } from './agent.js';
import type { Agents } from './agents.js';
import { toContent } from './calls/outcome.js';
import { standingMode } from './setting.js';
import type { Toolbox } from './toolbox.js';

/** What an executor tells each agent's model: its prompt, and what has changed since. */
export class Prompts {
  readonly #rendered = new WeakMap<Sdk, Prompt>();

  constructor(
    private readonly toolbox: Toolbox,
    private readonly agents: Agents,
  ) {}

  pin(agent: AgentId | undefined): Prompt {
    const { facts: runtime, config: options } = this.toolbox;
    const tools = this.toolbox.visible(agent);
    const sdk = this.toolbox.sdkOf(tools, agent);
    const directNames = tools.flatMap((tool) => (tool.direct ? tool.name : []));
    const prompt = this.#rendered.get(sdk) ?? assemblePrompt({ sdk, directNames, runtime, options });
    this.#rendered.set(sdk, prompt);
    this.agents.of(agent).pinned = new PinnedPrompt(prompt, sdk, options);
    return prompt;
  }

  request(agent: AgentId | undefined): RenderRequest & { tools: readonly Tool[] } {
    const { ctx, facts, config } = this.toolbox;
    const tools = this.toolbox.visible(agent);
    const sdk = this.toolbox.sdkOf(tools, agent);
    return {
      language: ctx.ptcRuntime.language,
      tools,
      resourceSources: sdk.resourceSources,
      canAttach: sdk.canAttach,
      ptcRuntime: ctx.ptcRuntime,
      maxSandboxMode: facts.maxSandboxMode,
      workingDirectory: ctx.workingDirectory,
      sandboxPolicy: ctx.sandboxPolicy,
      maxResultChars: config.maxResultChars,
      sdk: config.sdk,
      maxSdkChars: config.maxSdkChars,
    };
  }

  takeContexts(agent: AgentId | undefined): AdditionalContext[] {
    const record = this.agents.of(agent);
    const changes = this.#changes(agent, record);
    return [...record.notices.splice(0), ...changes];
  }

  /** `setSandboxMode` moves no byte of a prompt, so even a new one may need this. */
  #changes(agent: AgentId | undefined, record: Agent): AdditionalContext[] {
    const { pinned } = record;
    if (pinned === undefined) return [];
    const sdk = this.toolbox.currentSdk(agent);
    const { environment } = this.toolbox.facts;
    const sandboxMode = environment.sandboxMode && standingMode(record, this.toolbox);
    const changes = [
      ['tools-changed', pinned.catchUp(sdk)],
      ['environment-changed', pinned.catchUpEnvironment(environmentSection({ ...environment, sandboxMode }, sdk))],
    ] as const;
    return changes.flatMap(([source, text]) => (text ? { source, content: toContent(text) } : []));
  }
}
