import { MAX_DEPTH, MAX_INTEGER_DIGITS, mapLeaves, NotJsonError } from './value.js';

// Big numbers pass through the native codecs as strings with this tag, which no data can guess.
const TAG = `number-${Math.random().toString(36).slice(2)}${Math.random().toString(36).slice(2)}:`;
const TAGGED = new RegExp(`"${TAG}([^"]+)"`, 'g');

/** Tags a number that JSON.stringify would refuse, or write as an integer although it is a float. */
export function tagNumber(value: unknown): unknown {
  if (typeof value === 'bigint') return TAG + value;
  const large = typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return large ? TAG + value.toExponential() : value;
}

export function untagText(text: string): string {
  return text.replace(TAGGED, '$1');
}

export function untagValue(value: unknown): unknown {
  return mapLeaves(value, (leaf) =>
    typeof leaf === 'string' && leaf.startsWith(TAG) ? BigInt(leaf.slice(TAG.length)) : leaf,
  );
}

/**
 * One pass over JSON text, ahead of JSON.parse: it refuses deep nesting before that costs memory,
 * and tags the integers that would be rounded. The usual text comes back as it was.
 */
export function tagText(text: string): string {
  let result = '';
  let copied = 0;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === 0x22) at = closingQuote(text, at);
    else if (code === 0x5b || code === 0x7b) {
      if (++depth > MAX_DEPTH) throw new NotJsonError(`$ is nested more than ${MAX_DEPTH} levels deep. Flatten it.`);
    } else if (code === 0x5d || code === 0x7d) depth--;
    else if (code === 0x2d || isDigit(code)) {
      const start = at;
      let digitsEnd = at + 1;
      while (isDigit(text.charCodeAt(digitsEnd))) digitsEnd++;
      let end = digitsEnd;
      let exponent = false;
      for (let next = text.charCodeAt(end); continuesNumber(next); next = text.charCodeAt(++end)) {
        exponent ||= next > 0x39;
      }
      at = end - 1;
      const negativeFraction = code === 0x2d && text.charCodeAt(start + 1) === 0x30;
      if (digitsEnd - start < 16 && !exponent && !negativeFraction) continue;
      const replacement = exactLiteral(text.slice(start, end), end === digitsEnd);
      // In a key's place, a tagged number would turn bad JSON into good.
      if (replacement === undefined || /^\s*:/.test(text.slice(end, end + 100))) continue;
      result += text.slice(copied, start) + replacement;
      copied = end;
    }
  }
  return copied === 0 ? text : result + text.slice(copied);
}

function exactLiteral(literal: string, isInteger: boolean): string | undefined {
  if (isInteger && literal.length > MAX_INTEGER_DIGITS + 1) {
    throw new NotJsonError(`$ holds an integer of more than ${MAX_INTEGER_DIGITS} digits. Pass it as text.`);
  }
  if (/^-?0\d/.test(literal)) return undefined;
  const value = Number(literal);
  if (Object.is(value, -0)) return '0';
  if (isInteger) return Number.isSafeInteger(value) ? undefined : `"${TAG}${literal}"`;
  if (Math.abs(value) === Infinity) throw new NotJsonError(`$ holds ${literal.slice(0, 30)}, which is not finite.`);
  return undefined;
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text.charCodeAt(before) === 0x5c) before--;
    if ((at - before) % 2 === 1) return at;
  }
  return text.length;
}

function isDigit(code: number): boolean {
  return code >= 0x30 && code <= 0x39;
}

function continuesNumber(code: number): boolean {
  return isDigit(code) || code === 0x2e || (code | 0x20) === 0x65 || code === 0x2b || code === 0x2d;
}
