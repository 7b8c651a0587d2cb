import { decodeJson, encodeJson } from './codec.js';
import type { JsonValue } from './value.js';

// A JavaScript object lists keys such as "404" first, in ascending order, however they were written.
const INTEGER_KEY = /([{,]")(\d+":)/g;
const TAG = `key-${Math.random().toString(36).slice(2)}${Math.random().toString(36).slice(2)}:`;

const sources = new WeakMap<object, string>();

/** Reads compact JSON text, and remembers the order of its keys for `encodeInOrder`. */
export function decodeInOrder(text: string): JsonValue {
  const value = decodeJson(text);
  if (typeof value === 'object' && value !== null && text.search(INTEGER_KEY) >= 0) sources.set(value, text);
  return value;
}

/** Writes a value with its keys in the order that `decodeInOrder` read, if it came from there. */
export function encodeInOrder(value: unknown): string {
  const plain = encodeJson(value);
  const source = sources.get(value as object);
  // The value may have been changed since it was read.
  if (source === undefined || encodeJson(decodeJson(source)) !== plain) return plain;
  return encodeJson(decodeJson(source.replace(INTEGER_KEY, `$1${TAG}$2`))).replaceAll(TAG, '');
}
