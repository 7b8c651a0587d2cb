// A server that gives structured content usually gives it again as text, for older clients.
import { canonicalJson } from '../../core/json/codec.js';
import { isRecord, mapLeaves } from '../../core/json/value.js';
import type { Result } from './client.js';

const FLOAT = /^-?\d+(\.\d+|(\.\d+)?e[+-]?\d+)$/;

/** Python's SDK wraps a value that is no object under `result`, and gives a text for each item of a list. */
export function isWrapper(value: unknown): value is { result: unknown } {
  return isRecord(value) && Object.keys(value).join() === 'result';
}

/** Whether a part, whose value is given too, says nothing that the structured content does not. */
export function repeatTest(structured: unknown): (part: unknown, value: unknown) => boolean {
  const strings = new Set<unknown>();
  mapLeaves(structured, (leaf) => typeof leaf === 'string' && strings.add(leaf));
  const inner = isWrapper(structured) ? [structured.result] : [];
  const forms = [...new Set([structured, ...inner, ...inner.flat(), ...inner.flat(256)])];
  let exact: Set<string> | undefined;
  let withoutNulls: Map<string, unknown> | undefined;

  function isForm(value: unknown): boolean {
    exact ??= new Set(forms.map(canonicalJson));
    if (typeof value === 'string') return exact.has(value) || (FLOAT.test(value) && exact.has(String(Number(value))));
    if (exact.has(canonicalJson(value))) return true;
    // Python's SDK gives a null for each key that a TypedDict lacks, but only in the structured content.
    withoutNulls ??= new Map(forms.map((form) => [canonicalJson(dropNulls(form)), form]));
    const form = withoutNulls.get(canonicalJson(dropNulls(value)));
    return form !== undefined && hasKeysOf(form, value);
  }

  return (part, value) => {
    const { text, data, blob, type } = isRecord(part) ? { ...part, ...(part.resource as object) } : ({} as Result);
    if (type === 'text') return strings.has(text) || isForm(value) || (isWrapper(value) && isForm(value.result));
    const { resource } = Object(part);
    return strings.has(text ?? data ?? blob) && (type !== 'resource' || strings.has(resource?.uri));
  };
}

function dropNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(dropNulls);
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).filter(([, child]) => child !== null);
  return Object.fromEntries(entries.map(([key, child]) => [key, dropNulls(child)]));
}

/** A key that only the text has is news, even if it holds a null. */
function hasKeysOf(form: unknown, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return true;
  const fields = Object(form);
  return Object.entries(value).every(([key, child]) => Object.hasOwn(fields, key) && hasKeysOf(fields[key], child));
}
