import { deepFreeze, isRecord } from '../core/json/value.js';
import { compareText } from '../core/text.js';
import { canonicalSchema } from '../schema/arrange.js';
import type { ToolSchema } from '../schema/catalog.js';
import { RUN_CODE } from '../tools/define.js';
import { jsonValidator } from '../tools/json-schema/validator.js';
import { environmentSection } from './environment.js';
import { fenced, listing } from './listing.js';
import type { PromptOptions } from './options.js';
import { originNotes, resourceLookup, resourceNotes } from './origins.js';
import { type ModelTool, type RuntimeFacts, runCodeParameters } from './run-code-schema.js';
import { asText, type Sdk } from './sdk.js';

export interface PromptSection {
  name: 'tools:ptc-only' | 'tools:sdk' | 'tools:environment';
  order: number;
  text: string;
}

export interface Prompt {
  /** The sections, joined. */
  system: string;
  sections: readonly PromptSection[];
  tools: ModelTool[];
}

/** Everything that a prompt's bytes depend on. */
export interface PromptSource {
  sdk: Sdk;
  /** The tools that the model may also call without a program. */
  directNames: readonly string[];
  runtime: RuntimeFacts;
  options: PromptOptions;
}

const SAMPLE_SIZE = 64;
const samples = new WeakMap<Sdk, number>();

export function usesIndex(sdk: Sdk, options: PromptOptions): boolean {
  if (options.sdk !== 'auto') return options.sdk === 'index';
  return sampledChars(sdk, options.maxSdkChars) > options.maxSdkChars || sdk.declarations.length > options.maxSdkChars;
}

/** A length that a large catalogue's declarations are sure to pass. Declaring all of a REST API can take a second. */
function sampledChars(sdk: Sdk, enough: number): number {
  let chars = samples.get(sdk) ?? 0;
  if (sdk.schemas.length < SAMPLE_SIZE * 8 || samples.has(sdk)) return chars;
  const sorted = sdk.schemas.toSorted((a, b) => compareText(a.name, b.name));
  for (let count = SAMPLE_SIZE; chars <= enough && count * 4 <= sorted.length; count *= 2) {
    // Among more tools a type may be shared that is written out here, hence the margin.
    chars = sdk.declare(sorted.slice(0, count)).text.length * 0.75;
  }
  samples.set(sdk, chars);
  return chars;
}

export function assemblePrompt({ sdk, directNames, runtime, options }: PromptSource): Prompt {
  const { renderer } = sdk;
  const direct = directNames.toSorted(compareText).map((name) => sdk.byName.get(name) as ToolSchema);
  const only =
    direct.length === 0
      ? '`run_code` is the only tool that you call directly.'
      : 'Call directly only `run_code` and the other tools that have a schema of their own.';
  const sections: PromptSection[] = [
    { name: 'tools:ptc-only', order: 800, text: `${only} The tools below are for the programs that you give it.` },
    { name: 'tools:sdk', order: 5000, text: sdkSection(sdk, options) },
  ];
  const environment = environmentSection(runtime.environment, sdk);
  if (environment) sections.push({ name: 'tools:environment', order: 5100, text: environment });
  const runCode = {
    name: RUN_CODE,
    description: `${renderer.runCode.description} ${runtime.executionInstructions}`.trim(),
    parameters: runCodeParameters(renderer, runtime),
  };
  const system = sections.map(({ text }) => text).join('\n\n');
  return deepFreeze({ system, sections, tools: [runCode, ...direct.map(toModelTool)].map(withOwnSchema) });
}

export function sdkSection(sdk: Sdk, options: PromptOptions): string {
  const index = usesIndex(sdk, options);
  const facts = { index, bashExample: bashExample(sdk.byName.get('bash')) };
  const instructions = asText(sdk.renderer.instructions(facts), 'instructions');
  const { schemas, resourceSources } = sdk;
  if (!index) {
    const declarations = fenced(sdk.declarations, sdk.renderer.language);
    return [instructions.trim(), declarations, ...originNotes(schemas), ...resourceNotes(sdk)].join('\n\n');
  }
  const { text, isIndex } = listing(schemas, options);
  // Beside an overview, a source's notes wait for the look-up of its tools.
  const tools = schemas.length === 0 ? [] : [text, ...(isIndex ? originNotes(schemas) : [])];
  return [instructions.trim(), ...resourceLookup(resourceSources), ...tools, ...resourceNotes(sdk)].join('\n\n');
}

/** Each reader gets a copy of the schema, since LangChain writes to one and a pinned prompt must not change. */
function withOwnSchema({ name, description, parameters }: ModelTool): ModelTool {
  return Object.freeze({
    name,
    description,
    get parameters() {
      return structuredClone(parameters);
    },
  });
}

function toModelTool({ name, description = '', inputSchema }: ToolSchema): ModelTool {
  const schema = canonicalSchema(inputSchema);
  return {
    name,
    description: description.replace(/\r\n?/g, '\n'),
    parameters: { ...(isRecord(schema) ? schema : {}), type: 'object' },
  };
}

function bashExample(bash: ToolSchema | undefined): Record<string, string> | undefined {
  const schema = bash?.inputSchema;
  if (!isRecord(schema) || !isRecord(schema.properties)) return undefined;
  const { properties } = schema;
  const validator = jsonValidator(schema);
  const candidates: Record<string, string>[] = [{ command: 'ls' }, { command: 'ls', description: 'List files' }];
  return candidates.find(
    (args) => Object.keys(args).every((key) => key in properties) && validator.violations(args).length === 0,
  );
}
