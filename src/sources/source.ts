import type { Tool, ToolContext } from '../tools/define.js';
import type { ToolRegistry } from '../tools/registry.js';

/** What connecting to a source of tools resolves to. */
export interface ToolSource extends AsyncDisposable {
  /** Holds the source's tools, each named `<source>__<tool>`, and follows their changes. */
  tools: ToolRegistry;
  /** Removes the tools, and resolves when the source's connections and processes are gone. */
  dispose(): Promise<void>;
}

export interface SourceOptions {
  /**
   * Where the tools are registered, beside any others.
   * @default a new registry
   */
  tools?: ToolRegistry;
}

/** The call that a request is made for. */
export interface SourceCall extends Pick<ToolContext, 'callId' | 'agent' | 'locals' | 'signal'> {
  /** The tool's full name. */
  name: string;
  arguments: unknown;
}

/** Keeps one source's tools in a registry that others may share. */
export class ToolFeed {
  readonly #removers = new Map<Tool, () => void>();

  constructor(private readonly registry: ToolRegistry) {}

  /** Makes these the source's tools. One that cannot be registered is left out, and its error is returned. */
  replace(tools: readonly Tool[]): Error[] {
    const wanted = new Set(tools);
    for (const [tool, remove] of this.#removers) if (!wanted.has(tool) && this.#removers.delete(tool)) remove();
    return tools.flatMap((tool) => {
      try {
        if (!this.#removers.has(tool)) this.#removers.set(tool, this.registry.register(tool));
        return [];
      } catch (error) {
        return [error as Error];
      }
    });
  }
}

export function toolName(source: string, name: string): string {
  return `${source}__${name}`;
}

export function callOf(name: string, args: unknown, { callId, agent, locals, signal }: ToolContext): SourceCall {
  return { name, arguments: args, callId, agent, locals, signal };
}

export function toSource(tools: ToolRegistry, dispose: () => Promise<void>): ToolSource {
  return { tools, dispose, [Symbol.asyncDispose]: dispose };
}
