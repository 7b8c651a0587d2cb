import { isPlainObject, isRecord } from '../core/json/value.js';
import { nearest } from '../core/nearest.js';
import type { Keywords } from '../schema/keywords.js';
import { locate } from '../schema/references.js';
import { itemSchemas } from './json-schema/arrays.js';
import { candidateFinder } from './json-schema/candidates.js';
import { MOST_LISTED, unknownKey, type Violation } from './violations.js';

/** Near misses are looked for among this many pairs of names. An object with more unknown keys is data. */
const MOST_COMPARISONS = 20_000;

/** The branches of a schema that may govern a list, and an object. */
type Choices = Record<'array' | 'object', Keywords[]> & { candidatesFor(value: object): Keywords[] };
const cache = new WeakMap<object, Map<unknown, Choices>>();

/**
 * Keys that a schema neither declares nor rules on, and that would be ignored in silence.
 * Where the validator strips them, each is a violation. Where they pass on, only a near miss is.
 * `parsed` is what a stripping validator made of the value, which tells the branch of a union that it took.
 */
export function strayKeys(root: unknown, value: object, stripped: boolean, parsed: unknown): Violation[] {
  if (!isRecord(root) || isFlatAndDeclared(root, value as Keywords)) return [];
  const known = cache.get(root) ?? new Map<unknown, Choices>();
  cache.set(root, known);
  const found: Violation[] = [];
  const path: (string | number)[] = [];
  /** Keys that are near no field of a schema. Rows repeat theirs. */
  let harmless: Map<Keywords, Set<string>> | undefined;
  let comparisons = 0;

  function choicesOf(given: unknown): Choices {
    let choices = known.get(given);
    if (choices === undefined) {
      const branches = branchesOf(root, given);
      const of = (kind: string): Keywords[] => branches.filter(({ type }) => [type ?? kind].flat().includes(kind));
      const object = of('object');
      choices = { array: of('array'), object, candidatesFor: candidateFinder(root as Keywords, object) };
      known.set(given, choices);
    }
    return choices;
  }

  function enter(step: string | number, schema: unknown, child: unknown, kept: unknown): void {
    if (typeof child !== 'object' || child === null || !isRecord(schema) || found.length > MOST_LISTED) return;
    path.push(step);
    visit(schema, child, (kept as Keywords | undefined)?.[step]);
    path.pop();
  }

  function visit(given: unknown, part: object, kept: unknown): void {
    const { array, object, candidatesFor } = choicesOf(given);
    const choices = Array.isArray(part) ? array : object;
    const schema =
      choices.length === 1 ? choices[0] : stripped ? branchTaken(candidatesFor(part), part, kept) : undefined;
    if (schema === undefined) return;
    if (Array.isArray(part)) {
      const { first, rest } = itemSchemas(schema);
      for (let index = 0; index < part.length; index++) enter(index, first[index] ?? rest, part[index], kept);
      return;
    }
    if (!isRecord(part) || ArrayBuffer.isView(part)) return;
    const { properties, additionalProperties, patternProperties } = schema;
    if (properties === undefined && !isRecord(additionalProperties)) return;
    for (const key of Object.keys(part)) {
      if (found.length > MOST_LISTED) return;
      if (isRecord(properties) && Object.hasOwn(properties, key)) enter(key, properties[key], part[key], kept);
      else if (patternProperties !== undefined) continue;
      else if (additionalProperties !== undefined) enter(key, additionalProperties, part[key], kept);
      else if (isRecord(properties) && schema.unevaluatedProperties === undefined) judge(key, part, properties);
    }
  }

  function judge(key: string, part: object, properties: Keywords): void {
    if (comparisons > MOST_COMPARISONS || harmless?.get(properties)?.has(key)) return;
    const names = Object.keys(properties);
    if (!stripped) comparisons += names.length + 1;
    if (stripped || nearest(key, names)) {
      const absent = names.filter((name) => !Object.hasOwn(part, name));
      if (stripped || nearest(key, absent)) found.push(unknownKey(path, key, absent));
    } else {
      harmless ??= new Map();
      harmless.set(properties, (harmless.get(properties) ?? new Set<string>()).add(key));
    }
  }

  visit(root, value, parsed);
  return found;
}

/** Most calls are so, and need no walk. */
function isFlatAndDeclared({ properties }: Keywords, value: Keywords): boolean {
  if (!isRecord(properties)) return false;
  for (const key in value) if (typeof value[key] === 'object' || !Object.hasOwn(properties, key)) return false;
  return true;
}

/** The schemas that may govern a value here. An empty one stands for any that is too intricate to judge by. */
function branchesOf(root: unknown, schema: unknown, hops = 0): Keywords[] {
  if (!isRecord(schema) || schema.allOf || schema.if || hops > 8) return [{}];
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices === undefined && schema.$ref === undefined) return [schema];
  if (schema.properties) return [{}];
  if (typeof schema.$ref === 'string') return branchesOf(root, locate(root, schema.$ref, schema)?.schema, hops + 1);
  return Array.isArray(choices) ? choices.flatMap((choice) => branchesOf(root, choice, hops + 1)) : [{}];
}

/** The first branch whose tags and required keys the value has, and that names exactly those of its keys that were kept. */
function branchTaken(choices: Keywords[], part: object, kept: unknown): Keywords | undefined {
  if (!isPlainObject(kept)) return undefined;
  const [keys, keptKeys] = [Object.keys(part), Object.keys(kept)];
  return choices.find(({ properties, required }) => {
    if (!isRecord(properties)) return false;
    for (const key of keys) {
      const tag = (properties[key] as Keywords | undefined)?.const;
      if (tag !== undefined && tag !== (part as Keywords)[key]) return false;
    }
    if (Array.isArray(required) && !required.every((key) => Object.hasOwn(part, key))) return false;
    return (
      keptKeys.every((key) => Object.hasOwn(properties, key)) &&
      keys.every((key) => Object.hasOwn(properties, key) === Object.hasOwn(kept, key))
    );
  });
}
