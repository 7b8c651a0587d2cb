import { type Check, type Evaluated, holds, type Pass } from './check.js';

/** Cheaper answers are worked out again, which bounds both the repeated work and the memory. */
const STEPS_WORTH_REMEMBERING = 64;
const NOTHING = Symbol('nothing');

/**
 * The check for a reference's target, compiled on first use. Each branch of a recursive union asks
 * about the same children, which would take exponential time if the answers were not kept.
 */
export function remembering(compile: () => Check): Check {
  let target: Check | undefined;
  let active: unknown = NOTHING;

  function enter(value: unknown, pass: Pass, evaluated?: Evaluated): boolean {
    target ??= compile();
    const outer = active;
    active = value;
    try {
      return target(value, pass, evaluated);
    } finally {
      active = outer;
    }
  }

  return function check(value, pass, evaluated) {
    // A schema that leads back to itself, with no step into the value, adds no rule.
    if (active === value) return true;
    if (pass.violations) return holds(check, value, pass, evaluated) || enter(value, pass, evaluated);
    const before = pass.steps++;
    let answer = pass.answers?.get(enter)?.get(value);
    if (answer === undefined || (answer === true && evaluated)) {
      const own: Evaluated | undefined = evaluated && new Set();
      answer = enter(value, pass, own) && (own ?? true);
      if (typeof value === 'string') pass.steps += value.length >> 4;
      if (pass.steps - before > STEPS_WORTH_REMEMBERING) {
        pass.answers ??= new Map();
        pass.answers.set(enter, (pass.answers.get(enter) ?? new Map()).set(value, answer));
      }
    }
    if (evaluated && typeof answer === 'object') for (const step of answer) evaluated.add(step);
    return answer !== false;
  };
}
