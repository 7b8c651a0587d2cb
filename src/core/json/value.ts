/** JSON, with integers past ±(2^53−1) as `bigint`. */
export type JsonValue = null | boolean | number | bigint | string | JsonValue[] | JsonObject;
export type JsonObject = { [key: string]: JsonValue | undefined };

export type JsonPath = readonly (string | number)[];

export const MAX_DEPTH = 256;
/** Converting digits takes more than linear time, so a longer integer could stall the host. */
export const MAX_INTEGER_DIGITS = 100_000;

/** A value that cannot cross. The message gives the path, the type and a fix. */
export class NotJsonError extends TypeError {}

export function formatPath(path: JsonPath): string {
  const steps = path.map((step) =>
    typeof step === 'string' && /^[A-Za-z_$][\w$]*$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`,
  );
  return `$${steps.join('')}`;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === null) return true;
  // Another realm, such as a test runner's, has an Object of its own.
  return Object.getPrototypeOf(prototype) === null && prototype.constructor?.name === 'Object';
}

/** A copy of the lists and plain objects, with everything else passed through `change`. */
export function mapLeaves(value: unknown, change: (leaf: unknown) => unknown): unknown {
  if (typeof value !== 'object') return change(value);
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, change));
  if (!isPlainObject(value)) return change(value);
  const copy = { ...value };
  for (const key in copy) {
    const before = copy[key];
    const after = mapLeaves(before, change);
    if (after !== before) copy[key] = after;
  }
  return copy;
}

/** Freezes the lists and plain objects in a value. What is frozen already is not entered. */
export function deepFreeze<T>(value: T): T {
  if (typeof value !== 'object' || Object.isFrozen(value)) return value;
  if (Array.isArray(value)) for (const item of value) deepFreeze(item);
  else if (isPlainObject(value)) for (const key in value) deepFreeze(value[key]);
  else return value;
  return Object.freeze(value);
}
