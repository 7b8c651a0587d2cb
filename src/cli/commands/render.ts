import { encodeJson } from '../../core/json/codec.js';
import { quote, type SchemaWarning } from '../../index.js';
import { assemblePrompt, type PromptSource, usesIndex } from '../../prompt/assemble.js';
import { listing } from '../../prompt/listing.js';
import { type PromptFlags, readTools, sourceFor } from '../prompt-source.js';
import { write } from '../terminal.js';

interface RenderFlags extends PromptFlags {
  language: string;
  part: 'prompt' | 'sdk' | 'schema';
  stats?: boolean;
}

const MOST_WARNINGS = 5;

export async function render(flags: RenderFlags): Promise<void> {
  const source = sourceFor(await readTools(flags), flags.language, flags);
  write(process.stdout, flags.stats ? statistics(source) : part(source, flags));
  const { warnings } = source.sdk.reading;
  if (flags.stats) return;
  for (const warning of warnings.slice(0, MOST_WARNINGS)) write(process.stderr, `warning: ${describe(warning)}`);
  if (warnings.length > MOST_WARNINGS)
    write(process.stderr, `... and ${warnings.length - MOST_WARNINGS} more. --stats lists them all.`);
}

function part(source: PromptSource, flags: RenderFlags): string {
  if (flags.part === 'sdk')
    return flags.sdk === 'index' ? listing(source.sdk.schemas, source.options).text : source.sdk.declarations;
  const { system, tools } = assemblePrompt(source);
  return flags.part === 'prompt' ? system : encodeJson(tools[0], { indent: 2 });
}

function statistics(source: PromptSource): string {
  const { sdk, options } = source;
  const plain = Buffer.byteLength(
    encodeJson(
      sdk.schemas.map(({ name, description, inputSchema, outputSchema }) => ({
        name,
        description,
        inputSchema,
        outputSchema,
      })),
    ),
  );
  const size = (label: string, bytes: number): string =>
    `${label.padEnd(24)}${bytes.toLocaleString('en-US').padStart(10)} bytes  ${(bytes / plain).toFixed(2)}`;
  const untyped = sdk.schemas.filter((schema) => schema.outputSchema === undefined).map(({ name }) => `  ${name}`);
  const { warnings } = sdk.reading;
  return [
    `${sdk.schemas.length} tools, in ${sdk.renderer.language}`,
    size('Plain JSON schemas', plain),
    size('Declarations', Buffer.byteLength(sdk.declarations)),
    size('Index', Buffer.byteLength(listing(sdk.schemas, { ...options, sdk: 'index' }).text)),
    size(`Prompt (${usesIndex(sdk, options) ? 'index' : 'full'})`, Buffer.byteLength(assemblePrompt(source).system)),
    `\nUntyped outputs: ${untyped.length}`,
    ...untyped,
    `\nWidened nodes: ${warnings.length}`,
    ...warnings.map((warning) => `  ${describe(warning)}`),
  ].join('\n');
}

function describe({ tool, schema, pointer, message }: SchemaWarning): string {
  return `${quote(tool)}, ${schema} schema at ${pointer}: ${message}`;
}
