import { isPlainObject } from '../../core/json/value.js';
import { safeMatcher } from '../patterns/matcher.js';

/** The parts of a zod definition that hold schemas, checks or functions that give schemas, in zod 3 and 4. */
const CHILDREN = new Set(
  'shape catchall element type options items rest keyType valueType innerType left right in out getter schema checks'.split(
    ' ',
  ),
);

/**
 * A copy of a zod definition, with each schema in it passed through `change`, and its patterns made safe.
 * A user's own schemas are never altered, since the rest of their program uses them too.
 */
export function copyDefinition<Definition extends object>(
  definition: Definition,
  change: (part: unknown) => unknown,
): Definition {
  const descriptors: PropertyDescriptorMap = Object.getOwnPropertyDescriptors(definition);
  // What a lazy schema has resolved to, which is not the copy.
  delete descriptors._cachedInner;
  for (const [key, { value }] of Object.entries(descriptors)) {
    const set = (next: unknown): void => {
      descriptors[key] = { value: next, enumerable: true, configurable: true, writable: true };
    };
    if (value instanceof RegExp) set(safeRegExp(value));
    else if (CHILDREN.has(key)) set(copyPart(Reflect.get(definition, key), change));
  }
  return Object.defineProperties({}, descriptors) as Definition;
}

function copyPart(part: unknown, change: (part: unknown) => unknown): unknown {
  if (typeof part === 'function') {
    // zod 3 calls a lazy schema's function for every value, and it may build a new schema each time.
    let copy: unknown;
    return () => {
      copy ??= copyPart(part(), change);
      return copy;
    };
  }
  if (Array.isArray(part)) return part.map(change);
  if (!isPlainObject(part) || Object(part._zod).def) return change(part);
  // A shape may hold the schema that it belongs to, so its fields are copied when they are first read.
  const shape = {};
  for (const key of Object.keys(part)) {
    Object.defineProperty(shape, key, { get: () => change(part[key]), enumerable: true, configurable: true });
  }
  return shape;
}

export function safeRegExp(regex: RegExp): RegExp {
  return Object.assign(new RegExp(regex), { test: safeMatcher(regex) });
}
