import { checkJson } from './check.js';
import { writeChecked } from './codec.js';

/** A list or an object as JSON text. Text cannot change, so it needs no copy and no second check. */
export class WrittenJson {
  constructor(
    readonly text: string,
    readonly hasBigNumbers: boolean,
  ) {}
}

/** Nothing for a scalar, or for a value that has attachments, has a fault or is too large. */
export function tryWriting(value: unknown, maxBytes: number): WrittenJson | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  try {
    const findings = checkJson(value, { maxBytes });
    return new WrittenJson(writeChecked(value, findings, maxBytes), findings.hasBigNumbers);
  } catch {
    return undefined;
  }
}

/**
 * A binding that, given the limit on a message, may answer with `WrittenJson`. The mark is on each function,
 * so a function that wraps one has no mark, and sees ordinary values.
 */
export interface WritingFunction {
  (argument: unknown, maxBytes?: number): unknown;
  writesJson?: true;
}
