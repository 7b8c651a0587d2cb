import type { Keywords } from '../../schema/keywords.js';
import {
  ANYTHING,
  type Check,
  type Compile,
  checkChild,
  EVERYTHING,
  fail,
  hasEnough,
  holds,
  isNumeric,
  sizeChecks,
} from './check.js';
import { findDuplicate } from './equality.js';

/** The schemas of a list's first items and of the rest, in the words of any draft. */
export function itemSchemas({ items, prefixItems, additionalItems }: Keywords): { first: unknown[]; rest: unknown } {
  if (Array.isArray(items)) return { first: items, rest: additionalItems };
  return { first: Array.isArray(prefixItems) ? prefixItems : [], rest: items };
}

export function arrayChecks(schema: Keywords, compile: Compile): Check<unknown[]>[] {
  const checks = sizeChecks<unknown[]>(schema.minItems, schema.maxItems, 'items', (items) => items.length);
  const { first, rest } = itemSchemas(schema);
  if (first.length > 0 || rest !== undefined) {
    if (rest === false)
      checks.push(...sizeChecks<unknown[]>(undefined, first.length, 'items', (items) => items.length));
    checks.push(eachItem(first.map(compile), rest === undefined ? undefined : compile(rest || true)));
  }
  if (schema.contains !== undefined) checks.push(contains(compile(schema.contains), schema));
  if (schema.uniqueItems === true) checks.push(isUnique);
  return checks;
}

function eachItem(first: Check[], rest: Check | undefined): Check<unknown[]> {
  return (items, pass, evaluated) => {
    const end = rest === undefined || rest === ANYTHING ? Math.min(first.length, items.length) : items.length;
    if (evaluated) for (const step of rest ? ([EVERYTHING] as const) : first.keys()) evaluated.add(step);
    let isValid = true;
    for (let index = 0; index < end; index++) {
      if (checkChild((index < first.length ? first[index] : rest) as Check, items[index], index, pass)) continue;
      if (hasEnough(pass)) return false;
      isValid = false;
    }
    return isValid;
  };
}

function contains(check: Check, { minContains, maxContains }: Keywords): Check<unknown[]> {
  const least = isNumeric(minContains) ? minContains : 1;
  const most = isNumeric(maxContains) ? maxContains : Infinity;
  const message = `must contain at least ${least}${most === Infinity ? '' : ` and at most ${most}`} valid item(s)`;
  return (items, pass, evaluated) => {
    let count = 0;
    pass.steps += items.length;
    for (let index = 0; index < items.length; index++) {
      if (!holds(check, items[index], pass)) continue;
      evaluated?.add(index);
      if (++count >= least && most === Infinity && !evaluated) break;
    }
    return (count >= least && count <= most) || fail(pass, message);
  };
}

const isUnique: Check<unknown[]> = (items, pass) => {
  const pair = findDuplicate(items, pass);
  return !pair || fail(pass, `must NOT have duplicate items (items ${pair.join(' and ')} are identical)`);
};
