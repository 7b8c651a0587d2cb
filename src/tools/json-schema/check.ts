import { MOST_LISTED, type Violation } from '../violations.js';

/** Stands for every key or index in `Evaluated`. */
export const EVERYTHING = Symbol('everything');

/** The keys or indexes that a schema has ruled on, which `unevaluatedProperties` and `unevaluatedItems` leave alone. */
export type Evaluated = Set<string | number | typeof EVERYTHING>;

/** One pass over one value. */
export interface Pass {
  /** Without it, the pass only answers yes or no, and ends at the first fault. */
  violations: Violation[] | undefined;
  path: (string | number)[];
  /** A measure of the work so far, which tells what is worth remembering. */
  steps: number;
  /** The answers that each reference's target has given. */
  answers?: Map<object, Map<unknown, boolean | Evaluated>>;
  hashes?: Map<object, number>;
}

/** Whether a value meets one rule, or a whole schema. */
export type Check<Value = unknown> = (value: Value, pass: Pass, evaluated?: Evaluated) => boolean;

export type Compile = (schema: unknown) => Check;

export const ANYTHING: Check = () => true;

export function newPass(): Pass {
  return { violations: undefined, path: [], steps: 0 };
}

export function fail(pass: Pass, message: string, key?: string): false {
  pass.violations?.push({ path: key === undefined ? [...pass.path] : [...pass.path, key], message });
  return false;
}

/** After a fault, whether there is no use in looking for more. */
export function hasEnough({ violations }: Pass): boolean {
  return violations === undefined || violations.length > MOST_LISTED;
}

export function checkChild(check: Check, child: unknown, step: string | number, pass: Pass): boolean {
  pass.steps++;
  if (pass.violations === undefined) return check(child, pass);
  pass.path.push(step);
  const isValid = check(child, pass);
  pass.path.pop();
  return isValid;
}

/** Asks without reporting. What was evaluated counts only if the answer is yes. */
export function holds(check: Check, value: unknown, pass: Pass, evaluated?: Evaluated): boolean {
  const { violations } = pass;
  const own: Evaluated | undefined = evaluated && new Set();
  pass.violations = undefined;
  const isValid = check(value, pass, own);
  pass.violations = violations;
  if (isValid && own) for (const step of own) evaluated?.add(step);
  return isValid;
}

export function allOf<Value>(checks: readonly Check<Value>[]): Check<Value> {
  if (checks.length <= 1) return checks[0] ?? ANYTHING;
  return (value, pass, evaluated) => {
    let isValid = true;
    for (let index = 0; index < checks.length; index++) {
      if ((checks[index] as Check<Value>)(value, pass, evaluated)) continue;
      if (hasEnough(pass)) return false;
      isValid = false;
    }
    return isValid;
  };
}

export function isNumeric(value: unknown): value is number | bigint {
  return typeof value === 'number' || typeof value === 'bigint';
}

/** The checks for a pair of keywords such as `minItems` and `maxItems`. */
export function sizeChecks<Value>(
  least: unknown,
  most: unknown,
  unit: string,
  sizeOf: (value: Value) => number,
): Check<Value>[] {
  const checks: Check<Value>[] = [];
  const [tooFew, tooMany] = [`must NOT have fewer than ${least} ${unit}`, `must NOT have more than ${most} ${unit}`];
  if (isNumeric(least)) checks.push((value, pass) => sizeOf(value) >= least || fail(pass, tooFew));
  if (isNumeric(most)) checks.push((value, pass) => sizeOf(value) <= most || fail(pass, tooMany));
  return checks;
}
