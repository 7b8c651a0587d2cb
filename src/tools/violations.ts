import { formatPath, type JsonPath } from '../core/json/value.js';
import { nearest } from '../core/nearest.js';

export interface Violation {
  path: JsonPath;
  message: string;
}

export const MOST_LISTED = 50;

export function listViolations(violations: readonly Violation[]): string {
  const lines = [...new Set(violations.map(({ path, message }) => `- ${formatPath(path)}: ${message}`))];
  const more = lines.length > MOST_LISTED ? [`- and ${lines.length - MOST_LISTED} more`] : [];
  return [...lines.slice(0, MOST_LISTED), ...more].join('\n');
}

export function unknownKey(path: JsonPath, key: string, known: readonly string[]): Violation {
  const near = nearest(key, known);
  return {
    path: [...path, key],
    message: `there is no such field${near ? `. Did you mean ${JSON.stringify(near)}?` : ''}`,
  };
}
