import { compareText } from '../core/text.js';
import { checkTool, type Tool } from './define.js';

/** Tool names, or patterns of them. With `allow`, only those are visible. `deny` wins. */
export interface ToolScope {
  allow?: readonly (string | RegExp)[];
  deny?: readonly (string | RegExp)[];
}

interface Scope {
  admits(name: string): boolean;
  cache?: { from: readonly Tool[]; visible: readonly Tool[] };
}

/** A set of tools that can change, with a scope for each agent. */
export class ToolRegistry {
  readonly #tools = new Map<string, Tool>();
  readonly #scopes = new WeakMap<object, Scope>();
  #sorted: readonly Tool[] | undefined;

  constructor(tools: Iterable<Tool> = []) {
    for (const tool of tools) this.register(tool);
  }

  /** Returns what removes the tool again. A running program keeps the tools that it started with. */
  register(tool: Tool): () => void {
    checkTool(tool);
    if (this.#tools.has(tool.name)) throw new Error(`Two tools are named ${JSON.stringify(tool.name)}. Rename one.`);
    this.#tools.set(tool.name, tool);
    this.#sorted = undefined;
    return () => {
      if (this.#tools.get(tool.name) !== tool) return;
      this.#tools.delete(tool.name);
      this.#sorted = undefined;
    };
  }

  /** Decides the agent's SDK and what the host dispatches for it, in running programs too. */
  setScope(agent: object, scope: ToolScope): void {
    for (const [key, names] of Object.entries(scope)) {
      if ((key !== 'allow' && key !== 'deny') || (names !== undefined && !Array.isArray(names))) {
        throw new TypeError(`A scope has "allow" and "deny", each a list of tool names. Check ${JSON.stringify(key)}.`);
      }
    }
    const [allows, denies] = [scope.allow && matcher(scope.allow), matcher(scope.deny ?? [])];
    this.#scopes.set(agent, { admits: (name) => !denies(name) && (allows?.(name) ?? true) });
  }

  admits(name: string, agent?: object): boolean {
    return (agent && this.#scopes.get(agent))?.admits(name) ?? true;
  }

  /** In name order. It is the same array for as long as nothing changes. */
  visible(agent?: object): readonly Tool[] {
    this.#sorted ??= [...this.#tools.values()].sort((a, b) => compareText(a.name, b.name));
    const scope = agent && this.#scopes.get(agent);
    if (!scope) return this.#sorted;
    if (scope.cache?.from !== this.#sorted)
      scope.cache = { from: this.#sorted, visible: this.#sorted.filter(({ name }) => scope.admits(name)) };
    return scope.cache.visible;
  }
}

function matcher(entries: readonly (string | RegExp)[]): (name: string) => boolean {
  const [names, patterns] = [new Set(entries), entries.filter((entry) => entry instanceof RegExp)];
  // Not `test`, which a pattern with the g flag answers differently each time.
  return (name) => names.has(name) || patterns.some((pattern) => name.search(pattern) >= 0);
}

export type Tools = readonly Tool[] | ToolRegistry;

export function toRegistry(tools: Tools): ToolRegistry {
  if (tools instanceof ToolRegistry) return tools;
  if (!Array.isArray(tools)) throw new TypeError('tools must be a list of tools, or a ToolRegistry.');
  return new ToolRegistry(tools);
}
