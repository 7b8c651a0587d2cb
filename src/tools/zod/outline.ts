import { isRecord } from '../../core/json/value.js';

/** What one zod schema does with a value, in the same words for zod 3 and 4. */
export interface Outline {
  /** The schemas that it hands the value to, unchanged: a wrapper's one, or a union's branches. */
  choices?: readonly object[];
  items?: object;
  fields?: Record<string, object>;
  otherFields?: object;
  literals?: readonly unknown[];
}

export type OutlineOf = (schema: object) => Outline;

/** Tests whether an object has a schema's tags: the right values in the fields that must hold a literal. */
export function tagTest(node: object, outlineOf: OutlineOf): (value: Record<string, unknown>) => boolean {
  const tags = Object.entries(outlineOf(node).fields ?? {}).flatMap(([key, field]) => {
    const { literals } = outlineOf(field);
    return literals ? [{ key, literals }] : [];
  });
  return (value) => tags.every(({ key, literals }) => literals.includes(value[key]));
}

/**
 * Finds the only branch whose tags a value has, if there is just one. zod would parse the whole value with
 * each branch in turn. The tags are read on first use, since a recursive schema is not complete before that.
 */
export function branchFinder<Node extends object>(
  branches: readonly Node[],
  outlineOf: OutlineOf,
): (value: unknown) => Node | undefined {
  let tests: ReturnType<typeof tagTest>[] | undefined;
  return (value) => {
    if (!isRecord(value)) return undefined;
    tests ??= branches.map((branch) => tagTest(branch, outlineOf));
    let found: Node | undefined;
    for (let index = 0; index < tests.length; index++) {
      if (!tests[index]?.(value)) continue;
      if (found !== undefined) return undefined;
      found = branches[index];
    }
    return found;
  };
}
