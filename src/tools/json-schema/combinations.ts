import { isRecord } from '../../core/json/value.js';
import type { Keywords } from '../../schema/keywords.js';
import { type Check, type Compile, checkChild, EVERYTHING, type Evaluated, fail, hasEnough, holds } from './check.js';
import { keysOf } from './equality.js';

/** Whether a value is of a schema's type and has its tags, so that it was probably meant for it. */
type Resembles = (schema: unknown, value: unknown) => boolean;

export function combinationChecks(schema: Keywords, compile: Compile, resembles: Resembles): Check[] {
  const checks = Array.isArray(schema.allOf) ? schema.allOf.map(compile) : [];
  for (const keyword of ['anyOf', 'oneOf'] as const) {
    const branches = schema[keyword];
    if (Array.isArray(branches) && branches.length > 0) checks.push(choice(keyword, branches, compile, resembles));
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

function choice(keyword: 'anyOf' | 'oneOf', branches: unknown[], compile: Compile, resembles: Resembles): Check {
  const checks = branches.map(compile);
  const message = keyword === 'anyOf' ? 'must match a schema in anyOf' : 'must match exactly one schema in oneOf';
  // Generators write an enum whose members have titles as a choice of constants, which may be thousands long.
  const constants = branches.map((branch) => (isRecord(branch) ? branch.const : undefined));
  const byText =
    constants.every((each) => typeof each === 'string') && new Map(constants.map((each, at) => [each, at]));
  const isEnum = byText && byText.size === branches.length;
  const asEnum = isEnum ? compile({ enum: constants }) : undefined;
  return (value, pass, evaluated) => {
    if (isEnum) return (checks[byText.get(value as string) ?? -1] ?? (asEnum as Check))(value, pass, evaluated);
    let count = 0;
    for (let index = 0; index < checks.length; index++) {
      if (!holds(checks[index] as Check, value, pass, evaluated)) continue;
      count++;
      if (keyword === 'oneOf' ? count > 1 : !evaluated) break;
    }
    if (count > 0) return keyword === 'anyOf' || count === 1 || fail(pass, `${message}, and matches several`);
    if (pass.violations === undefined) return false;
    const likely = checks.filter((_, index) => resembles(branches[index], value));
    for (const check of likely.length > 0 ? likely : checks) if (!hasEnough(pass)) check(value, pass);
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
