import type { Renderer } from '../../renderers/kit/renderer.js';
import { renderers } from '../../renderers/registry.js';
import type { AgentId } from '../core/agent-id.js';
import { environmentFacts } from '../prompt/environment.js';
import { originsOf } from '../prompt/origins.js';
import { type RuntimeFacts, runCodeSchema } from '../prompt/run-code-schema.js';
import { Sdk } from '../prompt/sdk.js';
import type { Schema, Tool } from '../tools/define.js';
import { type ToolRegistry, toRegistry } from '../tools/registry.js';
import { schemaOf } from '../tools/schemas.js';
import { checkScope, type ToolScope } from '../tools/scope.js';
import type { Agent } from './agent.js';
import type { Config } from './config.js';
import { checkContext, type PtcContext } from './context.js';
import { ATTACH } from './file-permission.js';

/** A runtime, and the tools that its programs reach. An executor has one, and so has each program tool. */
export class Toolbox {
  readonly renderer: Renderer;
  readonly facts: RuntimeFacts;
  /** Of the call that holds a program. */
  readonly parameters: Schema;
  /** The agents that have a run or an environment here. */
  readonly users = new Set<Agent>();
  readonly registry: ToolRegistry;
  readonly #sdks = new WeakMap<readonly Tool[], Sdk>();

  constructor(
    readonly name: string,
    readonly ctx: PtcContext,
    readonly config: Config,
  ) {
    checkContext(ctx);
    const { language, executionInstructions, timeout, sandboxMode } = ctx.ptcRuntime;
    const maxSandboxMode = ctx.approve && sandboxMode && ctx.maxSandboxMode;
    this.renderer = renderers.get(language);
    this.facts = {
      executionInstructions,
      timeout,
      maxSandboxMode,
      environment: environmentFacts(ctx, config.maxResultChars),
    };
    this.parameters = runCodeSchema(this.renderer, this.facts);
    this.registry = toRegistry(ctx.tools);
  }

  visible(agent: AgentId | undefined): readonly Tool[] {
    return this.registry.visible(agent, this.#scopeOf(agent));
  }

  admits(tool: Tool, agent: AgentId | undefined): boolean {
    if (tool.readsResources) return this.resourceReaders(agent).some(({ name }) => name === tool.name);
    return this.registry.admits(tool.name, agent, this.#scopeOf(agent));
  }

  resourceReaders(agent: AgentId | undefined): readonly Tool[] {
    return this.registry.resourceReaders(agent, this.#scopeOf(agent));
  }

  /** `tools` is what `visible` gave for the agent. */
  sdkOf(tools: readonly Tool[], agent: AgentId | undefined): Sdk {
    const known = this.#sdks.get(tools);
    if (known) return known;
    const sources = originsOf(this.resourceReaders(agent));
    const sdk = new Sdk(tools.map(schemaOf), this.renderer, sources, this.admits(ATTACH, agent));
    this.#sdks.set(tools, sdk);
    return sdk;
  }

  currentSdk(agent: AgentId | undefined): Sdk {
    return this.sdkOf(this.visible(agent), agent);
  }

  #scopeOf(agent: AgentId | undefined): ToolScope | undefined {
    const scope = this.ctx.scope?.(agent);
    return scope === undefined ? undefined : checkScope(scope);
  }
}

/** Marks a tool's `execute` as one that only runs a program. Its calls have a journal, so it may be called again. */
export function markAsProgram<Execute extends Tool['execute']>(execute: Execute): Execute {
  return Object.assign(execute, { runsProgram: true });
}

export function runsProgram(tool: Tool): boolean {
  return 'runsProgram' in tool.execute;
}
