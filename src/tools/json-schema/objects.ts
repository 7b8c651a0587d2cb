import { isRecord } from '../../core/json/value.js';
import type { Keywords } from '../../schema/keywords.js';
import { readPattern } from '../patterns/dialects.js';
import { safeMatcher } from '../patterns/matcher.js';
import { unknownKey } from '../violations.js';
import { allOf, type Check, type Compile, checkChild, fail, hasEnough, holds, sizeChecks } from './check.js';
import { keysOf } from './equality.js';

type Fields = Record<string, unknown>;

const LEADING_DEEPER = ['$ref', '$dynamicRef', 'items', 'properties', 'anyOf', 'oneOf', 'allOf'];

export function entriesOf(given: unknown): [string, unknown][] {
  return isRecord(given) ? Object.entries(given) : [];
}

function has(object: Fields, key: string): boolean {
  return object[key] !== undefined && Object.hasOwn(object, key);
}

export function objectChecks(schema: Keywords, compile: Compile): Check<Fields>[] {
  const { minProperties, maxProperties, required, properties, propertyNames } = schema;
  const checks = sizeChecks<Fields>(minProperties, maxProperties, 'properties', (object) => keysOf(object).length);
  if (Array.isArray(required)) checks.push(needs(required, 'is required'));
  if (isRecord(properties)) checks.push(declaredFields(properties, compile));
  if (schema.additionalProperties !== undefined || schema.patternProperties) checks.push(otherFields(schema, compile));
  if (propertyNames !== undefined) checks.push(names(compile(propertyNames)));
  for (const [key, rule] of [schema.dependencies, schema.dependentRequired, schema.dependentSchemas].flatMap(
    entriesOf,
  )) {
    const check = Array.isArray(rule) ? needs(rule, `is required when ${JSON.stringify(key)} is given`) : compile(rule);
    checks.push((object, pass, evaluated) => !has(object, key) || check(object, pass, evaluated));
  }
  return checks;
}

function needs(keys: unknown[], message: string): Check<Fields> {
  return allOf(keys.map(String).map((key) => (object, pass) => has(object, key) || fail(pass, message, key)));
}

function declaredFields(properties: Fields, compile: Compile): Check<Fields> {
  const fields = Object.entries(properties).map(([key, schema]) => ({ key, check: compile(schema) }));
  const byKey = new Map(fields.map(({ key, check }) => [key, check]));
  const isWide = fields.length > 16;
  // A tag, or any other plain field, tells at once that a branch of a union is the wrong one.
  fields.sort((a, b) => costOf(properties[a.key]) - costOf(properties[b.key]));
  if (!isWide) {
    return allOf(
      fields.map(({ key, check }) => (object, pass, evaluated) => {
        evaluated?.add(key);
        return !has(object, key) || checkChild(check, object[key], key, pass);
      }),
    );
  }
  // Asking each of many small objects for every field of a wide schema would cost their product.
  return eachKey((key, object, pass, evaluated) => {
    const check = byKey.get(key);
    if (check) evaluated?.add(key);
    return !check || checkChild(check, object[key], key, pass);
  });
}

function costOf(schema: unknown): number {
  if (!isRecord(schema) || schema.const !== undefined) return 0;
  return LEADING_DEEPER.some((keyword) => keyword in schema) ? 2 : 1;
}

function otherFields(
  { properties, patternProperties, additionalProperties }: Keywords,
  compile: Compile,
): Check<Fields> {
  const declared = new Set(entriesOf(properties).map(([key]) => key));
  const patterns = entriesOf(patternProperties).map(([pattern, schema]) => {
    const regex = readPattern(pattern);
    // Any key may be one that an unreadable pattern admits.
    return regex
      ? { matches: safeMatcher(regex), check: compile(schema) }
      : { matches: () => true, check: compile(true) };
  });
  const other = additionalProperties === undefined ? undefined : compile(additionalProperties);
  return eachKey((key, object, pass, evaluated) => {
    let isRuled = declared.has(key);
    for (const { matches, check } of patterns) {
      if (!matches(key)) continue;
      isRuled = true;
      if (!checkChild(check, object[key], key, pass)) return false;
    }
    if (isRuled || other) evaluated?.add(key);
    if (isRuled || !other) return true;
    if (additionalProperties !== false) return checkChild(other, object[key], key, pass);
    pass.violations?.push(unknownKey(pass.path, key, [...declared]));
    return false;
  });
}

function names(check: Check): Check<Fields> {
  return eachKey((key, _, pass) => {
    if (holds(check, key, pass)) return true;
    const before = pass.violations?.length;
    if (before !== undefined) checkChild(check, key, key, pass);
    for (const violation of pass.violations?.slice(before) ?? []) violation.message = `its name ${violation.message}`;
    return false;
  });
}

function eachKey(check: (key: string, ...rest: Parameters<Check<Fields>>) => boolean): Check<Fields> {
  return (object, pass, evaluated) => {
    let isValid = true;
    for (const key of Object.keys(object)) {
      pass.steps++;
      if (object[key] === undefined || check(key, object, pass, evaluated)) continue;
      if (hasEnough(pass)) return false;
      isValid = false;
    }
    return isValid;
  };
}
