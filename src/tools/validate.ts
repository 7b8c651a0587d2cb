import type { StandardSchemaV1 } from '@standard-schema/spec';
import { isStandardSchema, type Schema, type Tool } from './define.js';
import { jsonValidator } from './json-validator.js';
import { schemaOf } from './schemas.js';
import { strayKeys, type Violation } from './violations.js';

export interface Validated {
  /** With a Standard Schema's defaults and transforms applied. */
  value: unknown;
  violations: Violation[];
}

const validators = new WeakMap<object, ReturnType<typeof jsonValidator>>();

export function validate(schema: Schema, value: unknown, hasBigNumbers: boolean): Validated | Promise<Validated> {
  if (isStandardSchema(schema)) {
    const result = schema['~standard'].validate(value);
    return result instanceof Promise ? result.then(fromStandard) : fromStandard(result);
  }
  if (typeof schema === 'boolean')
    return { value, violations: schema ? [] : [{ path: [], message: 'no value is allowed' }] };
  const validator = validators.get(schema) ?? jsonValidator(schema);
  validators.set(schema, validator);
  return { value, violations: validator(value, hasBigNumbers) };
}

/** A misspelt optional argument would otherwise be dropped, and the call would seem to work. */
export function strayArguments(tool: Tool, args: unknown): Violation[] {
  return strayKeys(schemaOf(tool).inputSchema, args, isStandardSchema(tool.parameters));
}

function fromStandard(result: StandardSchemaV1.Result<unknown>): Validated {
  if (!result.issues) return { value: result.value, violations: [] };
  const violations = result.issues.map(({ path = [], message }) => ({
    path: path
      .map((step) => (typeof step === 'object' ? step.key : step))
      .map((key) => (typeof key === 'number' ? key : String(key))),
    message,
  }));
  return { value: undefined, violations };
}
