import { tagNumber, tagText, untagText, untagValue } from './big-numbers.js';
import { checkJson, type Findings, tooLarge } from './check.js';
import { isRecord, type JsonValue } from './value.js';

const { parse, stringify } = JSON;

/** JSON text that holds `value` exactly. Throws NotJsonError otherwise. */
export function encodeJson(value: unknown, options: { maxBytes?: number; indent?: number } = {}): string {
  return writeChecked(value, checkJson(value, options), options.maxBytes, options.indent);
}

/** Writes a value that `checkJson` has passed. Each attachment leaves a `null` in its place. */
export function writeChecked(value: unknown, findings: Findings, maxBytes = Infinity, indent?: number): string {
  const attached = new Set<unknown>(findings.attachments.map((attachment) => attachment.value));
  const text =
    findings.hasBigNumbers || attached.size > 0
      ? untagText(stringify(value, (_, part) => (attached.has(part) ? null : tagNumber(part)), indent))
      : stringify(value, undefined, indent);
  if (text.length * 3 > maxBytes && Buffer.byteLength(text) > maxBytes) throw tooLarge(maxBytes);
  return text;
}

/** Reads JSON text exactly. Throws SyntaxError, or NotJsonError past a limit. */
export function decodeJson(text: string): JsonValue {
  const tagged = tagText(text);
  return tagged === text ? parse(text) : (untagValue(parse(tagged)) as JsonValue);
}

/** The same text for equal values, however their keys are arranged. The value has passed `checkJson`. */
export function canonicalJson(value: unknown): string {
  const sortKeys = (_: string, part: unknown): unknown =>
    isRecord(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : tagNumber(part);
  return untagText(stringify(value, sortKeys));
}
