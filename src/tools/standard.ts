import type { StandardSchemaV1 } from '@standard-schema/spec';
import { isPlainObject, type JsonPath, mapLeaves } from '../core/json/value.js';
import { shorten } from '../core/text.js';
import { MOST_LISTED, type Validated } from './violations.js';

type Result = StandardSchemaV1.Result<unknown>;
export type Parse = (value: unknown) => Result | Promise<Result>;

const SAMPLED_MEMBERS = 100;

/** Validates with a library's own schema, which also applies its defaults and transforms. */
export function validateWith(parse: Parse, value: unknown): Validated | Promise<Validated> {
  const settle = (result: Result): Validated | Promise<Validated> => {
    if (!result.issues) return { value: result.value, violations: [] };
    const widened = withBigInts(value, result.issues);
    if (widened) return validateWith(parse, widened.value);
    const violations = result.issues
      .slice(0, MOST_LISTED + 1)
      .map((issue) => ({ path: pathOf(issue), message: shorten(issue.message, 400) }));
    return { value: undefined, violations };
  };
  const result = parse(value);
  return result instanceof Promise ? result.then(settle) : settle(result);
}

/**
 * Whether a library finds a fault at `path` in a small sample of the value. One that cannot be told to stop
 * would build an issue for each of a million bad items, and its JSON Schema alone may be stricter than it is.
 */
export async function confirmsFault(parse: Parse, value: unknown, path: JsonPath): Promise<boolean> {
  const moved = path.map((step) => (typeof step === 'number' ? Math.min(step, SAMPLED_MEMBERS - 1) : step));
  try {
    const { issues = [] } = await parse(sample(value, path));
    return issues.map(pathOf).some((found) => moved.every((step, index) => found[index] === step));
  } catch {
    return false;
  }
}

function sample(value: unknown, [step, ...rest]: JsonPath): unknown {
  if (Array.isArray(value)) {
    const items = value.slice(0, SAMPLED_MEMBERS).map((item) => sample(item, []));
    if (typeof step === 'number') items[Math.min(step, SAMPLED_MEMBERS - 1)] = sample(value[step], rest);
    return items;
  }
  if (!isPlainObject(value)) return value;
  const keys = Object.keys(value).filter((key, index) => index < SAMPLED_MEMBERS || key === step);
  return Object.fromEntries(keys.map((key) => [key, sample(value[key], key === step ? rest : [])]));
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

function pathOf({ path = [] }: StandardSchemaV1.Issue): (string | number)[] {
  return path
    .map((step) => (typeof step === 'object' ? step.key : step))
    .map((key) => (typeof key === 'number' ? key : String(key)));
}
