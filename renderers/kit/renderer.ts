import type { Catalog, Shape, ToolModel } from '../../src/schema/model.js';

/** All that a prompt's wording may depend on, besides the tools. */
export interface PromptFacts {
  /** Whether the prompt holds an index of the tools in place of their declarations. */
  index: boolean;
  /** Arguments that a visible `bash` tool accepts, if one does. */
  bashExample?: Readonly<Record<string, string>>;
}

/** What to declare beside the tools. */
export interface DeclarationOptions {
  /**
   * Whether to leave out what every program has, such as `inspect` and `sdk`. A look-up does, since there may be many.
   * @default false
   */
  toolsOnly?: boolean;
  /**
   * Whether programs may call `attach`.
   * @default true
   */
  canAttach?: boolean;
}

/** Everything that one language puts in front of the model. Each function is pure. */
export interface Renderer {
  /** Matched against `ctx.ptcRuntime.language`. */
  readonly language: string;
  /** Whether a program's returned value follows its output, or shows only when it has none. */
  readonly showsReturnValue: 'always' | 'when-silent';
  /** Source text that declares every tool and type in the catalog. */
  declarations(catalog: Catalog, options?: DeclarationOptions): string;
  /** How to call, fail, run concurrently and show output. */
  instructions(facts: PromptFacts): string;
  /** The wording of `run_code`: the tool's description, and that of its `code` parameter. */
  readonly runCode: { readonly description: string; readonly code: string };
  /** The language's words for the section on a program's environment. Without them, there is no such section. */
  readonly environment?: {
    /** An expression that gives the scratch folder. */
    readonly scratchFolder: string;
    /** How to show an image, with these packages. */
    pictures(packages: readonly string[]): string;
  };
  /** Further names that tools answer to, each with its tool's name. */
  aliases?(toolNames: readonly string[]): ReadonlyMap<string, string>;
  /** One tool's call on one line, for error messages. Without it, they hold its declarations. */
  signature?(tool: ToolModel, catalog: Catalog): string;
  /** A type on one line, to tell the model what an untyped tool returned. */
  sketch?(shape: Shape): string;
}
