import { deepFreeze } from './value.js';

// JavaScript cannot tell 1.0 from 1, and puts integer keys first. Python can and does not, so it gets the text.
const texts = new WeakMap<object, string>();

/** Whether Python would read this JSON text otherwise than it reads the value once JavaScript has written it again. */
export function needsVerbatim(text: string): boolean {
  return /\d[.eE][\d+-]|"\d+"\s*:/.test(text) && !/\p{Cs}/u.test(text);
}

/** Freezes a value, and has a program get `text` for it: its JSON, with `null` for each attachment. */
export function withVerbatim<T>(value: T, text: string | undefined): T {
  if (text !== undefined) texts.set(deepFreeze(value) as object, text);
  return value;
}

/** Spacing may take the text past a limit that the value is within, and then there is none. */
export function verbatimOf(value: unknown, maxBytes = Infinity): string | undefined {
  const text = texts.get(value as object);
  return text !== undefined && Buffer.byteLength(text) <= maxBytes ? text : undefined;
}
