import { isRecord } from '../core/json/value.js';
import { isStandardSchema } from '../core/standard-schema.js';
import { shorten } from '../core/text.js';
import type { Schema, Tool } from './define.js';
import { jsonValidator } from './json-schema/validator.js';
import { withPatternBudget } from './patterns/matcher.js';
import { schemaOf, toJsonSchema } from './schemas.js';
import { confirmsFault, type Parse, validateWith } from './standard.js';
import { strayKeys } from './stray-keys.js';
import { MOST_LISTED, type Validated, type Violation } from './violations.js';
import { isZod3, validateZod3 } from './zod/v3.js';
import { boundedZod4, isZod4 } from './zod/v4.js';

/** From this size, one pass over a value takes long enough to matter to other runs. */
export const LARGE_BYTES = 100_000;

/** `minBytes` is what `checkJson` found. A value that is not large needs none. */
export function validate(schema: Schema, value: unknown, minBytes = 0): Validated | Promise<Validated> {
  const { result, exhaustedBy } = withPatternBudget(value, () => {
    const parse = parserOf(schema);
    if (parse === undefined) return { value, violations: jsonValidator(schema).violations(value) };
    if (minBytes < LARGE_BYTES || isZod4(schema)) return validateWith(parse, value);
    const violations = jsonValidator(toJsonSchema(schema, 'input')).violations(value);
    if (violations.length <= MOST_LISTED) return validateWith(parse, value);
    return confirmsFault(parse, value, violations[0]?.path ?? []).then((isConfirmed) =>
      isConfirmed ? { value: undefined, violations } : validate(schema, value),
    );
  });
  if (exhaustedBy === undefined) return result;
  const message = `has text that takes too long to check against ${shorten(String(exhaustedBy), 300)}. Send text that matches it, or less`;
  const refuse = (): Validated => ({ value: undefined, violations: [{ path: [], message }] });
  return result instanceof Promise ? result.then(refuse) : refuse();
}

/** Undefined for plain JSON Schema. */
function parserOf(schema: Schema): Parse | undefined {
  if (isZod3(schema)) return (value) => validateZod3(schema, value);
  return isStandardSchema(schema) ? (value) => boundedZod4(schema)['~standard'].validate(value) : undefined;
}

/** Every fault in a call's arguments. A misspelt optional one would be dropped, and the call would seem to work. */
export function argumentViolations(tool: Tool, args: unknown, checked: Validated): Violation[] {
  if (!isRecord(args)) return [{ path: [], message: 'must be an object of named arguments' }];
  const { violations, value } = checked;
  if (violations.length > MOST_LISTED) return violations;
  const strips = isStandardSchema(tool.parameters) || isZod3(tool.parameters);
  return [...violations, ...strayKeys(schemaOf(tool).inputSchema, args, strips, value)];
}
