import type { StandardSchemaV1 } from '@standard-schema/spec';
import { mapLeaves } from '../core/json/value.js';
import { isStandardSchema } from '../core/standard-schema.js';
import type { Schema, Tool } from './define.js';
import { jsonValidator } from './json-validator.js';
import { schemaOf } from './schemas.js';
import { strayKeys } from './stray-keys.js';
import type { Violation } from './violations.js';

export interface Validated {
  /** With a Standard Schema's defaults and transforms applied. */
  value: unknown;
  violations: Violation[];
}

const validators = new WeakMap<object, ReturnType<typeof jsonValidator>>();

export function validate(schema: Schema, value: unknown, hasBigNumbers: boolean): Validated | Promise<Validated> {
  if (isStandardSchema(schema)) {
    const settle = (result: StandardSchemaV1.Result<unknown>): Validated | Promise<Validated> => {
      const widened = result.issues && withBigInts(value, result.issues);
      return widened ? validate(schema, widened.value, true) : fromStandard(result);
    };
    const result = schema['~standard'].validate(value);
    return result instanceof Promise ? result.then(settle) : settle(result);
  }
  if (typeof schema === 'boolean')
    return { value, violations: schema ? [] : [{ path: [], message: 'no value is allowed' }] };
  const validator = validators.get(schema) ?? jsonValidator(schema);
  validators.set(schema, validator);
  return { value, violations: validator(value, hasBigNumbers) };
}

/** A misspelt optional argument would otherwise be dropped, and the call would seem to work. */
export function strayArguments(tool: Tool, args: unknown, parsed: unknown): Violation[] {
  return strayKeys(schemaOf(tool).inputSchema, args, isStandardSchema(tool.parameters), parsed);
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

function fromStandard(result: StandardSchemaV1.Result<unknown>): Validated {
  if (!result.issues) return { value: result.value, violations: [] };
  return {
    value: undefined,
    violations: result.issues.map((issue) => ({ path: pathOf(issue), message: issue.message })),
  };
}
