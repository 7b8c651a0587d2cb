import type { AgentId } from '../core/agent-id.js';
import { assemblePrompt, type Prompt } from '../prompt/assemble.js';
import { PinnedPrompt } from '../prompt/pin.js';
import type { RenderRequest } from '../prompt/render.js';
import type { Sdk } from '../prompt/sdk.js';
import type { Tool } from '../tools/define.js';
import type { AdditionalContext } from '../types.js';
import type { Agents } from './agents.js';
import { toContent } from './calls/outcome.js';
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
    const { notices, pinned } = this.agents.of(agent);
    const change = pinned?.catchUp(this.toolbox.currentSdk(agent));
    return [
      ...notices.splice(0),
      ...(change ? [{ source: 'tools-changed', content: toContent(change) } as const] : []),
    ];
  }
}
