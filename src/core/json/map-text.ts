import { isPlainObject } from './value.js';

/** A copy of the lists and plain objects, with each string and each key passed through `change`. */
export function mapText<T>(value: T, change: (text: string) => string): T {
  if (typeof value === 'string') return change(value) as T;
  if (Array.isArray(value)) return value.map((item) => mapText(item, change)) as T;
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [change(key), mapText(child, change)])) as T;
}
