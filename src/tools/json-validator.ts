import type { Ajv, ErrorObject, ValidateFunction } from 'ajv';
import { encodeJson } from '../core/json/codec.js';
import { mapLeaves } from '../core/json/value.js';
import { lazyRequire } from '../core/package.js';
import { shorten } from '../core/text.js';
import { unescapeStep } from '../schema/pointer.js';
import { EXACT_KEYWORD, repairSchema } from './repair-schema.js';
import { unknownKey, type Violation } from './violations.js';

type Numeric = number | bigint;
const COMPARISONS: Record<string, (value: Numeric, bound: Numeric) => boolean> = {
  minimum: (value, bound) => value >= bound,
  maximum: (value, bound) => value <= bound,
  exclusiveMinimum: (value, bound) => value > bound,
  exclusiveMaximum: (value, bound) => value < bound,
  multipleOf: (value, bound) => Number.isInteger(Number(value)) && BigInt(value) % BigInt(bound) === 0n,
};

let shared: Ajv | undefined;

function ajv(): Ajv {
  if (shared) return shared;
  const { Ajv2020 } = lazyRequire('ajv/dist/2020.js') as typeof import('ajv/dist/2020.js');
  shared = new Ajv2020({
    allErrors: true,
    verbose: true,
    strict: false,
    logger: false,
    meta: false,
    validateSchema: false,
    // A format is an annotation in JSON Schema, and servers do not agree on what each admits.
    validateFormats: false,
    ownProperties: true,
    passContext: true,
    multipleOfPrecision: 9,
    code: { regExp: Object.assign(compilePattern, { code: 'compilePattern' }), optimize: false },
  });
  return shared.addKeyword({ keyword: EXACT_KEYWORD, validate: holdsExactly, errors: false });
}

/** A pattern in another dialect than JavaScript's is left for the tool itself to check. */
function compilePattern(pattern: string): RegExp {
  for (const flags of ['u', '']) {
    try {
      return new RegExp(pattern, flags);
    } catch {}
  }
  return /(?:)/;
}

function holdsExactly(
  this: { original: unknown },
  rules: object,
  _: unknown,
  __: unknown,
  context?: { instancePath: string },
): boolean {
  const { value } = follow(this.original, context?.instancePath ?? '');
  const isNumeric = (part: unknown): part is Numeric => typeof part === 'number' || typeof part === 'bigint';
  const equals = (other: unknown): boolean =>
    isNumeric(value) && isNumeric(other) ? value >= other && value <= other : value === other;
  return Object.entries(rules).every(([key, rule]) => {
    const compare = COMPARISONS[key];
    return compare ? !isNumeric(value) || compare(value, rule) : [rule].flat().some(equals);
  });
}

export function jsonValidator(schema: unknown): (value: unknown, hasBigNumbers: boolean) => Violation[] {
  const repaired = repairSchema(schema);
  let validate: ValidateFunction | undefined;
  try {
    validate = ajv().compile(repaired);
  } catch {
    // What cannot be compiled even now is left for the tool itself to check.
  } finally {
    if (typeof repaired === 'object') ajv().removeSchema(repaired);
  }
  return (original, hasBigNumbers) => {
    const value = hasBigNumbers ? mapLeaves(original, toDouble) : original;
    if (validate === undefined || validate.call({ original }, value)) return [];
    return (validate.errors ?? [])
      .filter(({ keyword }) => keyword !== 'if')
      .map((error) => toViolation(error, original));
  };
}

function toDouble(leaf: unknown): unknown {
  return typeof leaf === 'bigint' ? Math.max(-Number.MAX_VALUE, Math.min(Number(leaf), Number.MAX_VALUE)) : leaf;
}

function toViolation(
  { keyword, instancePath, params, message, schema, parentSchema }: ErrorObject,
  root: unknown,
): Violation {
  const { path, value } = follow(root, instancePath);
  const show = (data: unknown): string => shorten(encodeJson(data), 300);
  switch (keyword) {
    case 'required':
      return { path: [...path, params.missingProperty], message: 'is required' };
    case 'additionalProperties':
      return unknownKey(path, params.additionalProperty, Object.keys(parentSchema?.properties ?? {}));
    case 'type':
      return {
        path,
        message: `${message}, not ${value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value}`,
      };
    case 'enum':
    case 'const':
    case EXACT_KEYWORD:
      return {
        path,
        message: `must ${keyword === 'enum' ? 'be one of' : keyword === 'const' ? 'be' : 'meet'} ${show(schema)}`,
      };
    default:
      return { path, message: message ?? `breaks the rule "${keyword}"` };
  }
}

function follow(root: unknown, pointer: string): { path: (string | number)[]; value: unknown } {
  const path: (string | number)[] = [];
  let value = root;
  for (const step of pointer.split('/').slice(1).map(unescapeStep)) {
    path.push(Array.isArray(value) ? Number(step) : step);
    value = (value as Record<string, unknown>)[step];
  }
  return { path, value };
}
