import { isPlainObject, isRecord } from '../core/json/value.js';
import { nearest } from '../core/nearest.js';
import type { Keywords } from '../schema/keywords.js';
import { locate } from '../schema/pointer.js';
import { MOST_LISTED, unknownKey, type Violation } from './violations.js';

/**
 * Keys that a schema neither declares nor rules on, and that would be ignored in silence.
 * Where the validator strips them, each is a violation. Where they pass on, only a near miss is.
 * `parsed` is what a stripping validator made of the value, which tells the branch of a union that it took.
 */
export function strayKeys(root: unknown, value: unknown, stripped: boolean, parsed: unknown): Violation[] {
  const found: Violation[] = [];
  const path: (string | number)[] = [];

  function visit(given: unknown, part: unknown, kept: unknown): void {
    if (typeof part !== 'object' || part === null) return;
    const choices = branchesOf(root, given).filter(
      ({ type }) => type === undefined || type === (Array.isArray(part) ? 'array' : 'object'),
    );
    const schema = choices.length === 1 ? choices[0] : stripped ? branchTaken(choices, part, kept) : undefined;
    if (schema === undefined) return;
    const { properties, items, prefixItems, additionalProperties, patternProperties } = schema;
    const enter = (step: string | number, inner: unknown): void => {
      path.push(step);
      visit(inner, Reflect.get(part, step), Object(kept)[step]);
      path.pop();
    };
    if (Array.isArray(part)) {
      for (const index of part.keys()) enter(index, (Array.isArray(prefixItems) && prefixItems[index]) || items);
      return;
    }
    const unruled = isRecord(properties) && additionalProperties === undefined && patternProperties === undefined;
    for (const key of Object.keys(part)) {
      if (isRecord(properties) && Object.hasOwn(properties, key)) enter(key, properties[key]);
      else if (isRecord(additionalProperties) && patternProperties === undefined) enter(key, additionalProperties);
      else if (unruled && found.length <= MOST_LISTED) {
        const absent = Object.keys(properties).filter((name) => !Object.hasOwn(part, name));
        if (stripped || nearest(key, absent)) found.push(unknownKey(path, key, absent));
      }
    }
  }

  visit(root, value, parsed);
  return found;
}

/** The schemas that may govern a value here. An empty one stands for any that is too intricate to judge by. */
function branchesOf(root: unknown, schema: unknown, hops = 0): Keywords[] {
  if (!isRecord(schema) || schema.allOf || schema.if || hops > 8) return [{}];
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices === undefined && schema.$ref === undefined) return [schema];
  if (schema.properties) return [{}];
  if (typeof schema.$ref === 'string') return branchesOf(root, locate(root, schema.$ref)?.schema, hops + 1);
  return Array.isArray(choices) ? choices.flatMap((choice) => branchesOf(root, choice, hops + 1)) : [{}];
}

/** The first branch whose tags and required keys the value has, and that names exactly those of its keys that were kept. */
function branchTaken(choices: Keywords[], part: object, kept: unknown): Keywords | undefined {
  if (!isPlainObject(kept)) return undefined;
  return choices.find(({ properties, required }) => {
    if (Array.isArray(required) && !required.every((key) => Object.hasOwn(part, key))) return false;
    if (!isRecord(properties) || !Object.keys(kept).every((key) => Object.hasOwn(properties, key))) return false;
    return Object.entries(part).every(([key, child]) => {
      const field = properties[key];
      const otherTag = isRecord(field) && field.const !== undefined && field.const !== child;
      return !otherTag && Object.hasOwn(properties, key) === Object.hasOwn(kept, key);
    });
  });
}
