import * as z from 'zod';
import { renderers } from '../../renderers/registry.js';
import { parseOptions } from '../core/options.js';
import type { PtcRuntime, SandboxMode, SandboxPolicy } from '../core/runtime.js';
import { executionInstructions } from '../runtime/instructions.js';
import { resolveSettings } from '../runtime/options.js';
import type { ToolSchema } from '../schema/catalog.js';
import type { Tool } from '../tools/define.js';
import type { ToolOrigin } from '../tools/origin.js';
import { ToolRegistry } from '../tools/registry.js';
import { schemaOf } from '../tools/schemas.js';
import { assemblePrompt, type Prompt, type PromptSource } from './assemble.js';
import { environmentFacts } from './environment.js';
import { MAX_RESULT_CHARS, PROMPT_OPTIONS, type PromptOptions } from './options.js';
import { originsOf } from './origins.js';
import { Sdk } from './sdk.js';

/** What an executor would be given, with a built-in runtime's options in place of the runtime. */
export interface RenderRequest extends Partial<PromptOptions> {
  language: string;
  /** Tools, or the entries of a `tools/list` result. */
  tools: readonly (Tool | ToolSchema)[] | ToolRegistry;
  /**
   * The sources whose resources programs may read.
   * @default those of the registry, if `tools` is one
   */
  resourceSources?: readonly ToolOrigin[];
  /**
   * Whether the scope admits `attach`. If not, the prompt leaves it out.
   * @default true
   */
  canAttach?: boolean;
  /** As in `RuntimeOptions`. */
  retainState?: boolean;
  /** As in `RuntimeOptions`. */
  timeoutMs?: number;
  /** As in `RuntimeOptions`. */
  maxTimeoutMs?: number;
  /** As in `RuntimeOptions`. */
  packages?: readonly string[];
  /** A runtime to describe, in place of those options. */
  ptcRuntime?: Pick<PtcRuntime, 'executionInstructions' | 'timeout' | 'sandboxMode' | 'packages'>;
  /** As in `PtcContext`. Only whether there is one reaches the prompt. */
  workingDirectory?: unknown;
  /** As in `PtcContext`. */
  sandboxPolicy?: Partial<SandboxPolicy>;
  /** As in `PtcConfig`. */
  maxResultChars?: number;
  /** The widest sandbox that a program may ask for. By default it cannot ask. */
  maxSandboxMode?: SandboxMode;
}

const optionsSchema = z.strictObject(PROMPT_OPTIONS);

/** The prompt that an executor would give, without starting a runtime. */
export function renderPrompt(request: RenderRequest): Prompt {
  return assemblePrompt(promptSource(request));
}

export function schemasOf(tools: readonly (Tool | ToolSchema)[]): ToolSchema[] {
  return tools.map((tool) => ('parameters' in tool ? schemaOf(tool) : tool));
}

export function promptSource(request: RenderRequest): PromptSource {
  const { language, tools, retainState, timeoutMs, maxTimeoutMs, ptcRuntime, maxSandboxMode, ...others } = request;
  const {
    packages,
    resourceSources,
    canAttach,
    workingDirectory: _,
    sandboxPolicy: __,
    maxResultChars = MAX_RESULT_CHARS,
    ...rest
  } = others;
  const renderer = renderers.get(language);
  const list = tools instanceof ToolRegistry ? tools.visible() : tools;
  const readers = tools instanceof ToolRegistry ? tools.resourceReaders() : [];
  const sdk = new Sdk(schemasOf(list), renderer, resourceSources ?? originsOf(readers), canAttach);
  const twin = sdk.schemas.find((schema) => sdk.byName.get(schema.name) !== schema);
  if (twin) throw new Error(`Two tools are named ${JSON.stringify(twin.name)}. Rename one.`);
  const builtIn = language === 'python' || language === 'typescript';
  const settings = resolveSettings({
    language: builtIn ? language : 'python',
    retainState,
    timeoutMs,
    maxTimeoutMs,
    packages,
  });
  return {
    sdk,
    directNames: list.flatMap((tool) => ('direct' in tool && tool.direct ? tool.name : [])),
    runtime: {
      executionInstructions: ptcRuntime?.executionInstructions ?? (builtIn ? executionInstructions(settings) : ''),
      timeout: ptcRuntime ? ptcRuntime.timeout : { defaultMs: settings.timeoutMs, maxMs: settings.maxTimeoutMs },
      maxSandboxMode,
      environment: environmentFacts({ ...request, ptcRuntime: ptcRuntime ?? settings }, maxResultChars),
    },
    options: parseOptions('prompt options', optionsSchema, rest),
  };
}
