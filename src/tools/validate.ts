import { isRecord } from '../core/json/value.js';
import { isStandardSchema } from '../core/standard-schema.js';
import { shorten } from '../core/text.js';
import type { Schema, Tool } from './define.js';
import { jsonValidator } from './json-schema/validator.js';
import { validateOpaque } from './opaque/validate.js';
import { withPatternBudget } from './patterns/matcher.js';
import { schemaOf } from './schemas.js';
import { validateWith } from './standard.js';
import { LARGE_BYTES } from './steps.js';
import { strayKeys } from './stray-keys.js';
import { MOST_LISTED, refusal, type Validated, type Violation } from './violations.js';
import { ListsAhead } from './zod/ahead.js';
import { boundedZod3, isZod3, outlineZod3, validateZod3 } from './zod/v3.js';
import { boundedZod4, isZod4, outlineZod4 } from './zod/v4.js';

/** `minBytes` is what `checkJson` found. A value that is not large needs none. */
export function validate(schema: Schema, value: unknown, minBytes = 0): Validated | Promise<Validated> {
  const isInSteps = minBytes >= LARGE_BYTES && (isZod3(schema) || isZod4(schema));
  return isInSteps ? validateInSteps(schema, value) : validateAtOnce(schema, value, minBytes);
}

async function validateInSteps(schema: Schema, value: unknown): Promise<Validated> {
  const lists = new ListsAhead(isZod3(schema) ? outlineZod3 : outlineZod4);
  await lists.parse((isZod3(schema) ? boundedZod3(schema) : boundedZod4(schema)) as object, value);
  return lists.exhaustedBy ? tooSlowFor(lists.exhaustedBy) : lists.use(() => validate(schema, value));
}

function validateAtOnce(schema: Schema, value: unknown, minBytes: number): Validated | Promise<Validated> {
  const { result, exhaustedBy } = withPatternBudget(value, () => {
    if (isZod3(schema)) return validateWith((given) => validateZod3(schema, given), value);
    if (!isStandardSchema(schema)) return { value, violations: jsonValidator(schema).violations(value) };
    // No value makes `run_code`'s own schema slow, and a time limit would cost each run a thread.
    if (schema['~standard'].vendor === 'polyptc') return validateWith(schema['~standard'].validate, value);
    if (!isZod4(schema)) return validateOpaque(schema, value, minBytes);
    return validateWith((given) => boundedZod4(schema)['~standard'].validate(given), value);
  });
  if (exhaustedBy === undefined) return result;
  return result instanceof Promise ? result.then(() => tooSlowFor(exhaustedBy)) : tooSlowFor(exhaustedBy);
}

function tooSlowFor(pattern: RegExp): Validated {
  const message = `has text that takes too long to check against ${shorten(String(pattern), 300)}. Send text that matches it, or less`;
  return refusal([{ path: [], message }]);
}

/** Every fault in a call's arguments. A misspelt optional one would be dropped, and the call would seem to work. */
export function argumentViolations(tool: Tool, args: unknown, checked: Validated): Violation[] {
  if (!isRecord(args)) return [{ path: [], message: 'must be an object of named arguments' }];
  const { violations, value } = checked;
  if (violations.length > MOST_LISTED) return violations;
  const strips = isStandardSchema(tool.parameters) || isZod3(tool.parameters);
  return [...violations, ...strayKeys(schemaOf(tool).inputSchema, args, strips, value)];
}
