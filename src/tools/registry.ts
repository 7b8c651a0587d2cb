import { type AgentId, AgentMap } from '../core/agent-id.js';
import { RecentCache } from '../core/recent-cache.js';
import { compareText } from '../core/text.js';
import { checkTool, type Tool } from './define.js';
import { hideSecrets, type ToolOrigin } from './origin.js';
import { checkScope, scopeAdmits, scopeKey, type ToolScope } from './scope.js';

const MOST_CACHED_LISTS = 256;
const MOST_RECALLED_SECRETS = 1000;

/** A set of tools that can change, with a scope for each agent. */
export class ToolRegistry {
  readonly #tools = new Map<string, Tool>();
  readonly #readers = new Map<string, Tool>();
  /** By source. One stays when its tools go, since a program may still hold what they gave. */
  readonly #masks = new Map<string, ToolOrigin>();
  #recalled: string[] = [];
  readonly #scopes = new AgentMap<ToolScope>();
  readonly #lists = new RecentCache<string, readonly Tool[]>(MOST_CACHED_LISTS);

  constructor(tools: Iterable<Tool> = []) {
    for (const tool of tools) this.register(tool);
  }

  /** Returns what removes the tool again. A running program keeps the tools that it started with. */
  register(tool: Tool): () => void {
    checkTool(tool);
    const tools = tool.readsResources ? this.#readers : this.#tools;
    if (tools.has(tool.name)) throw new Error(`Two tools are named ${JSON.stringify(tool.name)}. Rename one.`);
    tools.set(tool.name, tool);
    if (tool.origin) this.addMask(tool.origin);
    this.#lists.clear();
    return () => {
      if (tools.get(tool.name) !== tool) return;
      tools.delete(tool.name);
      this.#lists.clear();
    };
  }

  /**
   * Decides the agent's SDK and what the host dispatches for it, in running programs too.
   * A string agent's scope is kept until you set it to `{}`. For many agents, use `ctx.scope`.
   */
  setScope(agent: AgentId, scope: ToolScope): void {
    const { allow, deny } = checkScope(scope);
    if (allow || deny) this.#scopes.set(agent, { allow: allow?.slice(), deny: deny?.slice() });
    else this.#scopes.delete(agent);
  }

  /** Whether the agent's scope admits a name, and `narrower` does too. */
  admits(name: string, agent?: AgentId, narrower?: ToolScope): boolean {
    return this.#inForce(agent, narrower).every((scope) => scopeAdmits(scope, name));
  }

  /** Sorted by name. Agents with equal scopes get the same array, for as long as no tool changes. */
  visible(agent?: AgentId, narrower?: ToolScope): readonly Tool[] {
    const scopes = this.#inForce(agent, narrower);
    return this.#lists.get(scopeKey(scopes), () =>
      [...this.#tools.values()]
        .filter(({ name }) => scopes.every((scope) => scopeAdmits(scope, name)))
        .sort((a, b) => compareText(a.name, b.name)),
    );
  }

  /** The tools behind the agent's `sdk.resources` and `sdk.read`. An allow list admits one only by its exact name. */
  resourceReaders(agent?: AgentId, narrower?: ToolScope): Tool[] {
    const scopes = this.#inForce(agent, narrower);
    return [...this.#readers.values()]
      .filter(({ name }) => scopes.every((scope) => scopeAdmits(scope, name) && (scope.allow?.includes(name) ?? true)))
      .sort((a, b) => compareText(a.name, b.name));
  }

  /** Has `mask` hide a source's credentials, even while it has no tools. Registering one of its tools does so too. */
  addMask(origin: ToolOrigin): void {
    if (origin.mask) this.#masks.set(origin.name, origin);
  }

  /** Has `mask` hide credentials that a recorded result holds, which this process may never have seen. */
  recallSecrets(secrets: readonly string[]): void {
    this.#recalled = [...new Set([...secrets, ...this.#recalled])].slice(0, MOST_RECALLED_SECRETS);
  }

  get hasMasks(): boolean {
    return this.#masks.size > 0 || this.#recalled.length > 0;
  }

  /** Hides the credentials of every source that has registered a tool here. */
  mask(text: string): string {
    let rest = text;
    for (const origin of this.#masks.values()) rest = origin.mask?.(rest) ?? rest;
    return hideSecrets(this.#recalled, rest);
  }

  #inForce(agent: AgentId | undefined, narrower: ToolScope | undefined): ToolScope[] {
    const own = agent === undefined ? undefined : this.#scopes.get(agent);
    return [own, narrower].filter((scope) => scope !== undefined);
  }
}

export type Tools = readonly Tool[] | ToolRegistry;

export function toRegistry(tools: Tools): ToolRegistry {
  if (tools instanceof ToolRegistry) return tools;
  if (!Array.isArray(tools)) throw new TypeError('tools must be a list of tools, or a ToolRegistry.');
  return new ToolRegistry(tools);
}
