// What fits of a long list of tools in the 2,048 characters that some clients keep of a description or of instructions.
import { isRecord } from '../core/json/value.js';
import type { ToolSchema } from '../schema/catalog.js';
import { bare, overview, sourcesOf } from './overview.js';

export const MAX_SHOWN_CHARS = 2000;

/** Every name if they fit, or else each source's groups. No source is left out. */
export function toolNames(tools: readonly ToolSchema[], maxChars: number): string {
  const whole = `Tools: ${tools.map(({ name }) => bare(name)).join(' ')}`;
  if (whole.length <= maxChars) return whole;
  const names = `Tools (* is each word after it):\n${bySource(tools, () => '')}`;
  if (names.length <= maxChars) return names;
  const heading = 'Groups of tools, with counts. `sdk.search("source/group")` lists one:\n';
  return heading + overview(tools, maxChars - heading.length);
}

/** Each tool with the arguments that it requires, which is often enough to call it. Nothing if that does not fit. */
export function briefSignatures(tools: readonly ToolSchema[]): string | undefined {
  const signature = (tool: ToolSchema, siblings: readonly ToolSchema[]): string => {
    const { required, optional } = parametersOf(tool);
    // An option that most of a source's tools have, such as a repository's path, is one that most calls need.
    const usual = optional.filter(
      (key) => siblings.filter((other) => parametersOf(other).optional.includes(key)).length * 2 > siblings.length,
    );
    return `(${[...required.map(bare), ...usual.map((key) => `${bare(key)}?`)].join()})`;
  };
  if (tools.length === 0 || tools.length > MAX_SHOWN_CHARS / 10) return undefined;
  const text = `Its tools, with their main arguments (* is each word after it):\n${bySource(tools, signature)}`;
  return text.length <= MAX_SHOWN_CHARS ? text : undefined;
}

function bySource(
  tools: readonly ToolSchema[],
  after: (tool: ToolSchema, siblings: readonly ToolSchema[]) => string,
): string {
  const lines = sourcesOf(tools).map(({ prefix, tools: own }) => {
    return `${prefix}*: ${own.map((tool) => bare(tool.name.slice(prefix.length)) + after(tool, own)).join(' ')}`;
  });
  return lines.join('\n');
}

function parametersOf({ inputSchema }: ToolSchema): { required: string[]; optional: string[] } {
  const { properties, required } = isRecord(inputSchema) ? inputSchema : ({} as Record<string, unknown>);
  const needed = Array.isArray(required) ? required.map(String) : [];
  const optional = Object.keys(properties ?? {}).filter((key) => !needed.includes(key));
  return { required: needed.sort(), optional: optional.sort() };
}
