import { isRecord } from '../../core/json/value.js';
import type { Keywords } from '../../schema/keywords.js';
import {
  ANYTHING,
  type Check,
  type Compile,
  checkChild,
  EVERYTHING,
  type Evaluated,
  fail,
  hasEnough,
  holds,
} from './check.js';
import { keysOf } from './equality.js';

/** What the validator knows of a union's branches. */
interface Branches {
  candidatesAmong(branches: unknown[]): (value: unknown) => unknown[];
  resembles(branch: unknown, value: unknown): boolean;
}

export function combinationChecks(schema: Keywords, compile: Compile, known: Branches): Check[] {
  const checks = Array.isArray(schema.allOf) ? schema.allOf.map(compile) : [];
  for (const keyword of ['anyOf', 'oneOf'] as const) {
    const branches = schema[keyword];
    if (Array.isArray(branches) && branches.length > 0) checks.push(choice(keyword, branches, compile, known));
  }
  if (isRecord(schema.not) || schema.not === true) {
    const banned = compile(schema.not);
    checks.push((value, pass) => !holds(banned, value, pass) || fail(pass, 'must NOT match the schema in "not"'));
  }
  if (schema.if !== undefined) {
    const [condition, then, otherwise] = [compile(schema.if), compile(schema.then), compile(schema.else)];
    checks.push((value, pass, evaluated) =>
      (holds(condition, value, pass, evaluated) ? then : otherwise)(value, pass, evaluated),
    );
  }
  return checks;
}

function choice(keyword: 'anyOf' | 'oneOf', branches: unknown[], compile: Compile, known: Branches): Check {
  const checks = new Map(branches.map((branch) => [branch, compile(branch)]));
  const candidatesFor = known.candidatesAmong(branches);
  const message = keyword === 'anyOf' ? 'must match a schema in anyOf' : 'must match exactly one schema in oneOf';
  // Generators write an enum whose members have titles as a choice of constants.
  const constants = branches.map((branch) => (isRecord(branch) ? branch.const : undefined));
  const asEnum = constants.includes(undefined) ? ANYTHING : compile({ enum: constants });
  return (value, pass, evaluated) => {
    let count = 0;
    for (const branch of candidatesFor(value)) {
      if (!holds(checks.get(branch) as Check, value, pass, evaluated)) continue;
      count++;
      if (keyword === 'oneOf' ? count > 1 : !evaluated) break;
    }
    if (count > 0) return keyword === 'anyOf' || count === 1 || fail(pass, `${message}, and matches several`);
    if (pass.violations === undefined || !asEnum(value, pass)) return false;
    const likely = candidatesFor(value).filter((branch) => known.resembles(branch, value));
    for (const branch of likely.length > 0 ? likely : branches) if (!hasEnough(pass)) checks.get(branch)?.(value, pass);
    return likely.length !== 1 && fail(pass, message);
  };
}

/** Adds `unevaluatedProperties` and `unevaluatedItems`, which rule on what the rest of their schema did not. */
export function withUnevaluated(rest: Check, schema: Keywords, compile: Compile): Check {
  const [forFields, forItems] = [schema.unevaluatedProperties, schema.unevaluatedItems].map((each) =>
    each === undefined ? undefined : compile(each),
  );
  if (!forFields && !forItems) return rest;
  return (value, pass, outer) => {
    const check = Array.isArray(value) ? forItems : isRecord(value) ? forFields : undefined;
    if (check === undefined) return rest(value, pass, outer);
    const evaluated: Evaluated = new Set();
    if (!rest(value, pass, evaluated)) return false;
    outer?.add(EVERYTHING);
    if (evaluated.has(EVERYTHING)) return true;
    let isValid = true;
    for (const step of Array.isArray(value) ? value.keys() : keysOf(value as Keywords)) {
      if (evaluated.has(step) || checkChild(check, (value as Keywords)[step], step, pass)) continue;
      if (hasEnough(pass)) return false;
      isValid = false;
    }
    return isValid;
  };
}
