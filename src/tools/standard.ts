import type { StandardSchemaV1 } from '@standard-schema/spec';
import { mapLeaves } from '../core/json/value.js';
import { shorten } from '../core/text.js';
import { MOST_LISTED, refusal, type Validated, type Violation } from './violations.js';

type Result = StandardSchemaV1.Result<unknown>;
export type Parse = (value: unknown) => Result | Promise<Result>;

/** Validates with a library's own schema, which also applies its defaults and transforms. */
export function validateWith(parse: Parse, value: unknown): Validated | Promise<Validated> {
  const settle = (result: Result): Validated | Promise<Validated> => {
    if (!result.issues) return { value: result.value, violations: [] };
    const widened = withBigInts(value, result.issues);
    if (widened) return validateWith(parse, widened.value);
    return refusal(result.issues.slice(0, MOST_LISTED + 1).map(toViolation));
  };
  const result = parse(value);
  return result instanceof Promise ? result.then(settle) : settle(result);
}

/** A small integer always arrives as a number, so a schema that wants a bigint there is given one. */
function withBigInts(original: unknown, issues: readonly StandardSchemaV1.Issue[]): { value: unknown } | undefined {
  const wanting = issues.filter((issue) => Reflect.get(issue, 'expected') === 'bigint');
  if (wanting.length === 0) return undefined;
  const copy = { value: mapLeaves(original, (leaf) => leaf) };
  const changed = wanting.filter((issue) => {
    const path = ['value', ...pathOf(issue)];
    const key = path.pop() as string;
    const holder = path.reduce((parent, step) => Object(Reflect.get(parent, step)), copy as object);
    return Number.isSafeInteger(Reflect.get(holder, key)) && Reflect.set(holder, key, BigInt(Reflect.get(holder, key)));
  });
  return changed.length > 0 ? copy : undefined;
}

export function toViolation(issue: StandardSchemaV1.Issue): Violation {
  return { path: pathOf(issue), message: shorten(issue.message, 400) };
}

function pathOf({ path = [] }: StandardSchemaV1.Issue): (string | number)[] {
  return path
    .map((step) => (typeof step === 'object' ? step.key : step))
    .map((key) => (typeof key === 'number' ? key : String(key)));
}
