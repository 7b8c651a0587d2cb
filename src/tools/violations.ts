import { formatPath, type JsonPath } from '../core/json/value.js';
import { nearest } from '../core/nearest.js';
import { shorten } from '../core/text.js';

export interface Violation {
  path: JsonPath;
  message: string;
}

export interface Validated {
  /** With a Standard Schema's defaults and transforms applied. */
  value: unknown;
  violations: Violation[];
}

/** Validation stops looking once it has found more than this. */
export const MOST_LISTED = 50;

export function refusal(violations: Violation[]): Validated {
  return { value: undefined, violations };
}

export function listViolations(violations: readonly Violation[]): string {
  const lines = violations.slice(0, MOST_LISTED).map(({ path, message }) => `- ${showPath(path)}: ${message}`);
  return [...new Set(lines), ...(violations.length > MOST_LISTED ? ['- and more'] : [])].join('\n');
}

/** A key is part of the value, and may be as long as all of it. */
function showPath(path: JsonPath): string {
  return shorten(formatPath(path.map((step) => (typeof step === 'string' ? shorten(step, 100) : step))), 1000);
}

export function unknownKey(path: JsonPath, key: string, known: readonly string[]): Violation {
  const near = nearest(key, known);
  return {
    path: [...path, key],
    message: `there is no such field${near ? `. Did you mean ${JSON.stringify(near)}?` : ''}`,
  };
}
