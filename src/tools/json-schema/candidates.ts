import { isRecord } from '../../core/json/value.js';
import type { Keywords } from '../../schema/keywords.js';
import { isOnlyReference, locate } from '../../schema/references.js';
import { exact } from './equality.js';

/** Trying this many branches costs no more than choosing among them. */
const FEW = 8;
const MOST_HOPS = 8;
/** Stands for the value itself, where a key stands for one of its fields. */
const WHOLE = Symbol('whole');

/** The constants that a schema allows in one place. */
type Tag = [place: string | typeof WHOLE, allowed: unknown[]];

/**
 * Gives the branches of a union that a value may meet, in their order. A wide union is indexed by the place where most
 * branches allow only constants, since trying each for each item of a list would cost their product.
 */
export function candidateFinder<Branch>(root: Keywords, branches: Branch[]): (value: unknown) => Branch[] {
  if (branches.length <= FEW) return () => branches;
  const tags = branches.map((branch) => new Map(tagsOf(root, branch, 0)));
  const place = mostTelling(tags);
  if (place === undefined) return () => branches;
  const untagged: Branch[] = [];
  const byConstant = new Map<unknown, Branch[]>();
  for (const [index, branch] of branches.entries()) {
    const allowed = tags[index]?.get(place);
    if (allowed === undefined) for (const list of [untagged, ...byConstant.values()]) list.push(branch);
    for (const constant of new Set(allowed?.map(exact))) {
      if (!byConstant.has(constant)) byConstant.set(constant, [...untagged]);
      byConstant.get(constant)?.push(branch);
    }
  }
  return (value) => {
    const found = place === WHOLE ? value : isRecord(value) && Object.hasOwn(value, place) ? value[place] : undefined;
    // A branch may allow a null through `nullable`.
    return found === undefined || found === null ? branches : (byConstant.get(exact(found)) ?? untagged);
  };
}

function mostTelling(tags: Map<Tag[0], unknown[]>[]): Tag[0] | undefined {
  const constants = new Map<Tag[0], Set<unknown>>();
  for (const [place, [first]] of tags.flatMap((each) => [...each]))
    constants.set(place, (constants.get(place) ?? new Set()).add(first));
  return [...constants].sort(([, a], [, b]) => b.size - a.size)[0]?.[0];
}

function tagsOf(root: Keywords, schema: unknown, hops: number, isField = false): Tag[] {
  if (!isRecord(schema) || hops > MOST_HOPS) return [];
  const target = typeof schema.$ref === 'string' ? locate(root, schema.$ref, schema)?.schema : undefined;
  const own: Keywords = isOnlyReference(root, schema) ? {} : schema;
  const tags = [target, own.allOf].flat().flatMap((part) => tagsOf(root, part, hops + 1, isField));
  const allowed = own.const === undefined ? own.enum : [own.const];
  if (Array.isArray(allowed) && allowed.every((each) => Object(each) !== each)) tags.push([WHOLE, allowed]);
  for (const [key, field] of isField ? [] : Object.entries(Object(own.properties)))
    for (const [, values] of tagsOf(root, field, hops, true)) tags.push([key, values]);
  return tags;
}
