import { isToolImage, ToolImage } from '../../core/binding-values.js';
import { canonicalJson, decodeJson, encodeJson } from '../../core/json/codec.js';
import { isPlainObject, isRecord } from '../../core/json/value.js';
import { needsVerbatim, withVerbatim } from '../../core/json/verbatim.js';
import type { Result } from './client.js';
import { isWrapper, repeatTest } from './repeats.js';

/** The JSON text that each value was parsed from, where Python would read the two apart. */
type Sources = Map<unknown, string>;

/** `structuredContent` with the parts that do not repeat it, or else the one content part, or else the list of parts. */
export function resultValue(result: Result, note: (text: string) => void): unknown {
  const { structuredContent: structured } = result;
  const sources: Sources = new Map();
  const parts = partsOf(result);
  const values = parts.map((part) => partValue(part, sources));
  if (structured === undefined || structured === null) return exact(values.length === 1 ? values[0] : values, sources);

  const repeats = repeatTest(structured);
  const others = values.filter((value, index) => !repeats(parts[index], value));
  const whole = withImages(structured);
  const value = whole === structured ? asWritten(structured, parts, sources) : whole;
  if (others.length === 0) return exact(value, sources);
  if (!isPlainObject(value) || '_content' in value) {
    note('gave more content than its value can hold. Its .raw(...) has all of it.');
    return exact(value, sources);
  }
  const merged = { ...value, _content: others };
  const head = sources.get(value)?.trim().slice(0, -1);
  if (head) sources.set(merged, `${head},"_content":${write(others, sources)}}`);
  return exact(merged, sources);
}

/** The one item of a `resources/read` result, or the list of them. */
export function resourceValue({ contents }: Result): unknown {
  const sources: Sources = new Map();
  const values = [contents ?? []].flat().map((item) => {
    if (!isRecord(item)) return item;
    const { text, blob, mimeType = 'json' } = item;
    if (typeof text === 'string') return String(mimeType).includes('json') ? readText(text, sources) : text;
    return imageOf(item) ?? (typeof blob === 'string' ? new Uint8Array(Buffer.from(blob, 'base64')) : item);
  });
  return exact(values.length === 1 ? values[0] : values, sources);
}

export function rawResult({ resultType: _, ...result }: Result): unknown {
  return withImages(result);
}

/** A result that holds `value` and nothing else. */
export function rawFrom(value: unknown): Result {
  const { _content: others, ...fields } = isPlainObject(value) ? value : { _content: value };
  const parts = others === undefined ? [] : [others].flat();
  const toPart = (part: unknown): unknown =>
    isToolImage(part) ? part : { type: 'text', text: typeof part === 'string' ? part : write(part, new Map()) };
  if (!isPlainObject(value)) return { content: parts.map(toPart) };
  return { content: [fields, ...parts].map(toPart), structuredContent: fields };
}

export function errorText(result: Result): string {
  const { structuredContent } = result;
  const texts = partsOf(result).map((part) => {
    const { text, data, blob, type } = isRecord(part) ? { ...part, ...(part.resource as object) } : ({} as Result);
    return typeof text === 'string' ? text : data || blob ? `[${type}]` : encodeJson(part);
  });
  const details = structuredContent === undefined || structuredContent === null ? [] : [encodeJson(structuredContent)];
  return [...new Set([...texts, ...details])].join('\n') || 'The tool reported an error, with no details.';
}

function partsOf({ content }: Result): unknown[] {
  return [content ?? []].flat();
}

function isText(part: unknown): part is { text: string } {
  return isRecord(part) && part.type === 'text' && typeof part.text === 'string';
}

function partValue(part: unknown, sources: Sources): unknown {
  return isText(part) ? readText(part.text, sources) : withImages(part);
}

function readText(text: string, sources: Sources): unknown {
  if (!/^\s*[[{]/.test(text)) return text;
  try {
    const value = decodeJson(text);
    if (needsVerbatim(text)) sources.set(value, text);
    return value;
  } catch {
    return text;
  }
}

function imageOf(node: Result): ToolImage | undefined {
  const { type, data, resource } = node;
  if (type === 'resource' && isRecord(resource)) return imageOf(resource);
  const mimeType = String(node.mimeType);
  if (type === 'image' && typeof data === 'string' && 'mimeType' in node) return new ToolImage({ mimeType, data });
  const isImageResource = typeof node.blob === 'string' && 'uri' in node && mimeType.startsWith('image/');
  return isImageResource ? new ToolImage({ mimeType, data: node.blob as string }) : undefined;
}

/** The value itself, unless it holds an MCP image. */
function withImages(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const image = isRecord(value) && imageOf(value);
  if (image) return image;
  const before = Object.values(value);
  const after = before.map(withImages);
  if (after.every((child, index) => child === before[index])) return value;
  return Array.isArray(value) ? after : Object.fromEntries(Object.keys(value).map((key, index) => [key, after[index]]));
}

/** The structured content as its text parts write it, if they do. Only a text tells 1.0 from 1. */
function asWritten(structured: unknown, parts: unknown[], sources: Sources): unknown {
  const inner = isWrapper(structured) ? parts.flatMap((part) => (isText(part) ? part.text : [])).join() : '';
  if (needsVerbatim(inner)) for (const text of [inner, `[${inner}]`]) readText(`{"result":${text}}`, sources);
  if (sources.size === 0) return structured;
  const wanted = canonicalJson(structured);
  return [...sources.keys()].find((value) => canonicalJson(value) === wanted) ?? structured;
}

function exact(value: unknown, sources: Sources): unknown {
  const isPlain = Array.isArray(value) || isPlainObject(value);
  return sources.size > 0 && isPlain ? withVerbatim(value, write(value, sources)) : value;
}

function write(value: unknown, sources: Sources): string {
  const source = sources.get(value);
  if (source !== undefined) return source;
  if (Array.isArray(value)) return `[${value.map((item) => write(item, sources))}]`;
  if (!isPlainObject(value)) return typeof value === 'object' ? 'null' : encodeJson(value);
  const entries = Object.entries(value).filter(([, child]) => child !== undefined);
  return `{${entries.map(([key, child]) => `${JSON.stringify(key)}:${write(child, sources)}`)}}`;
}
