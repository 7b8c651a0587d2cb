import { isRecord } from '../../core/json/value.js';

/** The fields of one branch of a union that must hold a literal, with the values that each admits. */
export type Tags = [key: string, allowed: readonly unknown[]][];

/**
 * Finds the only branch whose tags a value has, if there is just one. zod would parse the whole value with
 * each branch in turn. The tags are read on first use, since a recursive schema is not complete before that.
 */
export function branchFinder<Branch>(
  branches: readonly Branch[],
  tagsOf: (branch: Branch) => Tags,
): (value: unknown) => Branch | undefined {
  let tags: Tags[] | undefined;
  return (value) => {
    if (!isRecord(value)) return undefined;
    tags ??= branches.map(tagsOf);
    let found: Branch | undefined;
    for (let index = 0; index < tags.length; index++) {
      if (!tags[index]?.every(([key, allowed]) => allowed.includes(value[key]))) continue;
      if (found !== undefined) return undefined;
      found = branches[index];
    }
    return found;
  };
}
