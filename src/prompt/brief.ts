// What fits of a long list of tools in the 2,048 characters that some clients keep of a description or of instructions.
import { isRecord } from '../core/json/value.js';
import type { ToolSchema } from '../schema/catalog.js';
import { bare, mostThatFits, overview, sourcesOf } from './overview.js';

export const MAX_SHOWN_CHARS = 2000;
/** Signatures go in a parameter's description, which is not cut with the tool's. This is about 1,200 tokens. */
const MAX_SIGNATURE_CHARS = 4500;
const MOST_CHOICES = 6;
const MOST_RESULT_KEYS = 8;
const MAX_DEFAULT_CHARS = 20;

interface Parameter {
  name: string;
  isRequired: boolean;
  text: string;
  /** Its default, as in `=10`, or nothing. */
  fallback: string;
}

/** Every name if they fit, or else each source's groups. No source is left out. */
export function toolNames(tools: readonly ToolSchema[], maxChars: number): string {
  const whole = `Tools: ${tools.map(({ name }) => bare(name)).join(' ')}`;
  if (whole.length <= maxChars) return whole;
  const names = `Tools (* is each word after it):\n${bySource(tools, () => '')}`;
  if (names.length <= maxChars) return names;
  const heading = 'Groups of tools, with counts. `sdk.search("source/group")` lists one:\n';
  return heading + overview(tools, maxChars - heading.length);
}

/**
 * Each tool with its arguments, their defaults and its result's keys, which is often enough to call it. Where that does
 * not fit, only the arguments, and then the tools with the most options show `…` in place of those. Nothing if even
 * that does not fit.
 */
export function briefSignatures(tools: readonly ToolSchema[]): string | undefined {
  if (tools.length === 0 || tools.length > MAX_SIGNATURE_CHARS / 10) return undefined;
  const parameters = new Map(tools.map((tool) => [tool, parametersOf(tool)]));
  const detailed = listed(tools, (tool) => {
    const all = parameters.get(tool) ?? [];
    return `(${all.map(({ text, fallback }) => text + fallback).join()})${resultKeys(tool)}`;
  });
  if (detailed.length <= MAX_SIGNATURE_CHARS) return detailed;
  const main = new Map<ToolSchema, Parameter[]>();
  for (const { tools: own } of sourcesOf(tools)) {
    const counts = new Map<string, number>();
    for (const { name } of own.flatMap((tool) => parameters.get(tool) ?? []))
      counts.set(name, (counts.get(name) ?? 0) + 1);
    // An option that most of a source's tools have, such as a repository's path, is one that most calls need.
    const isMain = ({ name, isRequired }: Parameter): boolean => isRequired || (counts.get(name) ?? 0) * 2 > own.length;
    for (const tool of own) main.set(tool, parameters.get(tool)?.filter(isMain) ?? []);
  }
  const write = (mostOptions: number): string =>
    listed(tools, (tool) => {
      const [all = [], few = []] = [parameters.get(tool), main.get(tool)];
      const shown = all.length - few.length <= mostOptions ? all : [...few, { text: '…' }];
      return `(${shown.map(({ text }) => text).join()})`;
    });
  const text = write(mostThatFits(64, (most) => write(most).length <= MAX_SIGNATURE_CHARS));
  return text.length <= MAX_SIGNATURE_CHARS ? text : undefined;
}

function listed(tools: readonly ToolSchema[], signature: (tool: ToolSchema) => string): string {
  return `Its tools and their arguments (* is each word after it, ? is optional):\n${bySource(tools, signature)}`;
}

function bySource(tools: readonly ToolSchema[], after: (tool: ToolSchema) => string): string {
  const lines = sourcesOf(tools).map(({ prefix, tools: own }) => {
    return `${prefix}*: ${own.map((tool) => bare(tool.name.slice(prefix.length)) + after(tool)).join(' ')}`;
  });
  return lines.join('\n');
}

/** The required ones first. A few allowed values are given too, since they often say what a tool can do. */
function parametersOf({ inputSchema }: ToolSchema): Parameter[] {
  const { properties, required } = Object(inputSchema);
  const needed: string[] = Array.isArray(required) ? required.map(String).sort() : [];
  const declared = isRecord(properties) ? properties : {};
  return [...new Set([...needed, ...Object.keys(declared).sort()])].map((name) => {
    const { enum: values, default: usual } = Object(declared[name]);
    const isChoice =
      Array.isArray(values) && values.length <= MOST_CHOICES && values.every((each) => typeof each === 'string');
    const isRequired = needed.includes(name);
    const choices = isChoice ? `:${values.map(bare).sort().join('|')}` : '';
    return { name, isRequired, text: `${bare(name)}${isRequired ? '' : '?'}${choices}`, fallback: defaultText(usual) };
  });
}

/** An option that is off or empty by default is what a reader assumes. */
function defaultText(value: unknown): string {
  const text = value && typeof value !== 'object' ? `=${bare(String(value))}` : '';
  return text.length <= MAX_DEFAULT_CHARS ? text : '';
}

/** They show that a result is no bare text or list, which is what a model would otherwise guess. */
function resultKeys({ outputSchema }: ToolSchema): string {
  const { properties } = Object(outputSchema);
  const keys = isRecord(properties) ? Object.keys(properties).sort().map(bare) : [];
  if (keys.length === 0) return '';
  return `->{${keys.length > MOST_RESULT_KEYS ? [...keys.slice(0, MOST_RESULT_KEYS), '…'] : keys}}`;
}
