import { encodeJson } from '../../core/json/codec.js';
import { isRecord } from '../../core/json/value.js';
import { shorten } from '../../core/text.js';
import type { Keywords } from '../../schema/keywords.js';
import { readPattern } from '../patterns/dialects.js';
import { safeMatcher } from '../patterns/matcher.js';
import { type Check, fail, isNumeric, sizeChecks } from './check.js';
import { membership } from './equality.js';

type Numeric = number | bigint;

const TYPES = new Map<unknown, (value: unknown) => boolean>([
  ['null', (value) => value === null],
  ['boolean', (value) => typeof value === 'boolean'],
  ['integer', (value) => Number.isInteger(value) || typeof value === 'bigint'],
  ['number', isNumeric],
  ['string', (value) => typeof value === 'string'],
  ['array', Array.isArray],
  ['object', isRecord],
]);

export function typeOf(value: unknown): string {
  return value === null ? 'null' : Array.isArray(value) ? 'array' : isNumeric(value) ? 'number' : typeof value;
}

export function typeCheck({ type }: Keywords): Check | undefined {
  const names = [type].flat();
  const tests = names.flatMap((name) => TYPES.get(name) ?? []);
  if (tests.length === 0 || tests.length < names.length) return undefined;
  const test = tests.reduce((first, second) => (value) => first(value) || second(value));
  return (value, pass) =>
    test(value) || (pass.violations !== undefined && fail(pass, `must be ${names.join(' or ')}, not ${typeOf(value)}`));
}

export function literalChecks(schema: Keywords): Check[] {
  const checks: Check[] = [];
  if (schema.const !== undefined) checks.push(among([schema.const], 'must be', schema.const));
  if (Array.isArray(schema.enum)) checks.push(among(schema.enum, 'must be one of', schema.enum));
  return checks;
}

function among(allowed: readonly unknown[], words: string, shown: unknown): Check {
  const isAllowed = membership(allowed);
  let message: string | undefined;
  return (value, pass) => {
    if (isAllowed(value, pass)) return true;
    if (pass.violations === undefined) return false;
    message ??= `${words} ${shorten(encodeJson(shown), 300)}`;
    return fail(pass, message);
  };
}

export function numberChecks(schema: Keywords): Check<Numeric>[] {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf } = schema;
  const rule = (bound: unknown, words: string, test: (value: Numeric, bound: Numeric) => boolean): Check<Numeric>[] => {
    const message = `must be ${words} ${bound}`;
    return isNumeric(bound) ? [(value, pass) => test(value, bound) || fail(pass, message)] : [];
  };
  // In draft 4 and OpenAPI 3.0, `exclusiveMinimum` is a flag on `minimum`.
  return [
    ...rule(exclusiveMinimum === true ? undefined : minimum, '>=', (value, bound) => value >= bound),
    ...rule(exclusiveMaximum === true ? undefined : maximum, '<=', (value, bound) => value <= bound),
    ...rule(exclusiveMinimum === true ? minimum : exclusiveMinimum, '>', (value, bound) => value > bound),
    ...rule(exclusiveMaximum === true ? maximum : exclusiveMaximum, '<', (value, bound) => value < bound),
    ...rule(Number(multipleOf) > 0 ? multipleOf : undefined, 'multiple of', isMultiple),
  ];
}

function isMultiple(value: Numeric, unit: Numeric): boolean {
  if (Number.isSafeInteger(value) && Number.isSafeInteger(unit)) return Number(value) % Number(unit) === 0;
  const isWhole = (each: Numeric): boolean => typeof each === 'bigint' || Number.isInteger(each);
  if (isWhole(value) && isWhole(unit)) return BigInt(value) % BigInt(unit) === 0n;
  if (isWhole(value) && Number.isInteger(1 / Number(unit))) return true;
  // 0.07 / 0.01 is not quite 7 in binary.
  const times = Number(value) / Number(unit);
  return Math.abs(times - Math.round(times)) <= Math.max(1e-9, Math.abs(times) * 2 * Number.EPSILON);
}

/** A `format` is an annotation in JSON Schema, and servers do not agree on what each admits. */
export function stringChecks({ minLength, maxLength, pattern }: Keywords): Check<string>[] {
  const checks = sizeChecks(minLength, maxLength, 'characters', countCharacters);
  const regex = typeof pattern === 'string' && readPattern(pattern);
  if (!regex) return checks;
  const [matches, message] = [safeMatcher(regex), `must match pattern "${pattern}"`];
  return [...checks, (text, pass) => matches(text) || fail(pass, message)];
}

function countCharacters(text: string): number {
  if (!/[\ud800-\udbff]/.test(text)) return text.length;
  let count = 0;
  for (let index = 0; index < text.length; index += (text.codePointAt(index) as number) > 0xffff ? 2 : 1) count++;
  return count;
}
