import { lazyRequire } from '../../core/package.js';
import { runAtMost } from '../../core/process/time-limit.js';
import { RecentCache } from '../../core/recent-cache.js';
import { barelyBacktracks } from './backtracking.js';
import { linearMatcher, type Matcher } from './linear.js';

/** What the patterns that RE2 cannot run may take, in one value: this much, and more for each character. */
const BASE_MS = 30;
const MS_PER_CHARACTER = 20 / 2 ** 20;
/** Past this length, JavaScript's faster engine is worth the cost of a time limit, so it is tried first. */
const LONG_TEXT = 20_000;
/** A time limit costs a thread, so after this many the value's other strings are tried under a single one. */
const MOST_SINGLE_TESTS = 20;

interface Budget {
  value: unknown;
  leftMs: number;
  /** A pattern that gave no answer in time. */
  exhaustedBy?: RegExp;
  answers?: Map<RegExp, Map<string, boolean>>;
}

const matchers = new RecentCache<string, Matcher>(1000);
let current: Budget | undefined;

/** Validates `value` with one time budget for all its patterns. If that ran out, the result cannot be trusted. */
export function withPatternBudget<T>(value: unknown, validate: () => T): { result: T; exhaustedBy?: RegExp } {
  const outer = current;
  const budget: Budget = { value, leftMs: BASE_MS };
  current = budget;
  try {
    return { result: validate(), exhaustedBy: budget.exhaustedBy };
  } finally {
    current = outer;
  }
}

/** `regex.test`, in a form that no text can make slow. Nothing is loaded or compiled until its first use. */
export function safeMatcher(regex: RegExp): Matcher {
  let matcher: Matcher | undefined;
  return (text) => {
    matcher ??= matchers.get(String(regex), () => chooseMatcher(new RegExp(regex.source, regex.flags)));
    return matcher(text);
  };
}

function chooseMatcher(regex: RegExp): Matcher {
  const { parseRegExpLiteral } = lazyRequire('@eslint-community/regexpp') as typeof import('@eslint-community/regexpp');
  const tree = parseRegExpLiteral(regex);
  const isPlain = barelyBacktracks(tree);
  let linear: Matcher | null | undefined;
  return (text) => {
    if (isPlain && text.length < LONG_TEXT) return test(regex, text);
    if (linear === undefined) linear = linearMatcher(tree) ?? null;
    if (linear && text.length < LONG_TEXT) return linear(text);
    const budget = current ?? { value: undefined, leftMs: BASE_MS };
    const answer = testInTime(regex, text, budget, linear !== null) ?? linear?.(text);
    if (answer === undefined) budget.exhaustedBy ??= regex;
    return answer ?? false;
  };
}

function test(regex: RegExp, text: string): boolean {
  regex.lastIndex = 0;
  return regex.test(text);
}

function testInTime(regex: RegExp, text: string, budget: Budget, hasFallback: boolean): boolean | undefined {
  budget.answers ??= new Map();
  const answers = budget.answers.get(regex) ?? new Map<string, boolean>();
  budget.answers.set(regex, answers);
  let answer = answers.get(text);
  if (answer !== undefined || budget.exhaustedBy || (hasFallback && budget.leftMs <= 0)) return answer;
  const allowedMs = Math.max(budget.leftMs, 0) + text.length * MS_PER_CHARACTER;
  const tookMs = runAtMost(hasFallback ? allowedMs / 4 : Math.max(allowedMs, 1), () => {
    answer = test(regex, text);
  });
  budget.leftMs = Math.max(allowedMs - tookMs, 0);
  if (answer === undefined || text.length >= LONG_TEXT) return answer;
  if (budget.leftMs === 0) budget.exhaustedBy = regex;
  answers.set(text, answer);
  if (answers.size === MOST_SINGLE_TESTS) testAhead(regex, budget.value, answers);
  return answer;
}

function testAhead(regex: RegExp, value: unknown, answers: Map<string, boolean>): void {
  const texts: string[] = [];
  let length = 0;
  function collect(part: unknown): void {
    if (typeof part === 'string' && part.length < LONG_TEXT) {
      texts.push(part);
      length += part.length + 2;
    } else if (Array.isArray(part)) for (const item of part) collect(item);
    else if (typeof part === 'object' && part !== null && !ArrayBuffer.isView(part)) {
      for (const key in part) {
        collect(key);
        collect(Reflect.get(part, key));
      }
    }
  }
  collect(value);
  const found: boolean[] = [];
  runAtMost(BASE_MS + length * MS_PER_CHARACTER, () => {
    while (found.length < texts.length) found.push(test(regex, texts[found.length] as string));
  });
  for (const [index, answer] of found.entries()) answers.set(texts[index] as string, answer);
}
