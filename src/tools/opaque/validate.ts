// A Standard Schema other than zod's can only be called. It builds an issue for each of a million wrong items, and
// backtracks in its patterns and unions. So it runs under a time limit, and is spared the values that are sure to fail.
import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { ignore } from '../../core/async.js';
import type { JsonPath } from '../../core/json/value.js';
import { resultWithin } from '../../core/process/time-limit.js';
import { jsonValidator } from '../json-schema/validator.js';
import { toJsonSchema } from '../schemas.js';
import { type Parse, toViolation, validateWith } from '../standard.js';
import { LARGE_BYTES, letOthersRun } from '../steps.js';
import { MOST_LISTED, refusal, type Validated, type Violation } from '../violations.js';
import { Sample } from './sample.js';

const SUSPECTED_MS = 30;
/** For a value in which no fault is known. It leaves room for a slow transform of the tool's own. */
const LIMIT = { ms: 1000, msPerByte: 500 / 2 ** 20 };
const MS_PER_SAMPLED_MEMBER = 0.005;
/** A library that would build more issues than this is not given the whole value. */
const MOST_ISSUES = 20_000;
/** No pattern or union is slow on text this short or a value this shallow, which need not pay for a time limit. */
const HARMLESS = { length: 16, depth: 4 };
const TOO_SLOW = 'takes too long to check against its schema. Send less, with shorter text or fewer levels';

type Opaque = StandardSchemaV1 & StandardJSONSchemaV1;

export function validateOpaque(schema: Opaque, value: unknown, minBytes: number): Validated | Promise<Validated> {
  const parse: Parse = (given) => schema['~standard'].validate(given);
  const whole = (): Validated | Promise<Validated> => validateWith(parse, value);
  const isSmall = minBytes < LARGE_BYTES;
  if (isSmall && isHarmless(value, HARMLESS.depth)) return whole();
  const limited = (): Validated | Promise<Validated> =>
    resultWithin(LIMIT.ms + minBytes * LIMIT.msPerByte, whole) ?? refusal([{ path: [], message: TOO_SLOW }]);
  const suspected = jsonValidator(toJsonSchema(schema, 'input')).violations(value);
  if (isSmall && suspected.length === 0) return limited();
  // The library's own words are better than its JSON Schema's, if it gives them quickly.
  const quick = isSmall ? resultWithin(SUSPECTED_MS, whole) : undefined;
  return quick ?? certainFaults(parse, value, suspected).then((faults) => (faults ? refusal(faults) : limited()));
}

/**
 * Asks the library about a sample. `suspected` is what its JSON Schema found, which may be stricter than the
 * library, as it drops a pattern's flags, and may be laxer, as it cannot state a check that is a function.
 */
async function certainFaults(parse: Parse, value: unknown, suspected: Violation[]): Promise<Violation[] | undefined> {
  await letOthersRun();
  const first = suspected[0]?.path;
  const sample = new Sample(value, first ?? []);
  const limitMs = SUSPECTED_MS + sample.members * MS_PER_SAMPLED_MEMBER;
  const parsing = resultWithin(limitMs, async () => parse(sample.value));
  if (parsing === undefined) return first && suspected;
  // A transform may throw on a sample, and not on the whole.
  const { issues = [] } = (await parsing.catch(ignore)) ?? {};
  const found = issues.flatMap(withBranches).map(({ path, message }) => ({ message, ...sample.trace(path) }));
  if (first && found.some(({ path }) => startsWith(path, first))) return suspected;
  const sound = found.filter(({ places }) => places > 0);
  if (sound.length <= MOST_LISTED || sound.reduce((sum, { places }) => sum + places, 0) <= MOST_ISSUES)
    return undefined;
  return sound.slice(0, MOST_LISTED + 1).map(({ path, message }) => ({ path, message }));
}

/** Valibot has one issue for a union, which holds those of its branches. */
function withBranches(issue: StandardSchemaV1.Issue): Violation[] {
  const own = toViolation(issue);
  const inner: unknown = Reflect.get(issue, 'issues');
  const branches = Array.isArray(inner) ? inner.flatMap(withBranches) : [];
  return [own, ...branches.map(({ path, message }) => ({ path: [...own.path, ...path], message }))];
}

function isHarmless(value: unknown, depth: number): boolean {
  if (typeof value === 'string') return value.length <= HARMLESS.length;
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return true;
  return depth > 0 && Object.entries(value).every((entry) => entry.every((part) => isHarmless(part, depth - 1)));
}

function startsWith(path: JsonPath, start: JsonPath): boolean {
  return start.every((step, index) => path[index] === step);
}
