import { checkJson } from '../core/json/check.js';
import { decodeJson } from '../core/json/codec.js';
import { deepFreeze, isPlainObject, isRecord } from '../core/json/value.js';
import { type Keywords, PATCH_KEYWORD } from '../schema/keywords.js';
import { locate } from '../schema/references.js';
import type { Tool } from './define.js';
import { itemSchemas } from './json-schema/arrays.js';
import { newPass } from './json-schema/check.js';
import { typeOf } from './json-schema/scalars.js';
import { type JsonValidator, jsonValidator } from './json-schema/validator.js';
import { withPatternBudget } from './patterns/matcher.js';
import { schemaOf } from './schemas.js';

const JSON_START = /^\s*[[{]/;

/**
 * Mends two slips whose meaning is certain. A null is left out where the field is optional and has no null,
 * and JSON text is parsed where an object or list is wanted and no string is. The given value is not changed.
 */
export function mendArguments(tool: Tool, args: unknown): unknown {
  if (!mayNeedMending(args)) return args;
  const validator = jsonValidator(schemaOf(tool).inputSchema);
  const { result, exhaustedBy } = withPatternBudget(args, () => new Mender(validator).mend(validator.root, args));
  if (result === args || exhaustedBy) return args;
  try {
    checkJson(result, { isAttachment: () => true });
    return deepFreeze(result);
  } catch {
    return args;
  }
}

function mayNeedMending(value: unknown): boolean {
  // Every call passes through here, and a look at one character is much cheaper than the pattern.
  if (typeof value === 'string')
    return (value[0] === '{' || value[0] === '[' || value.charCodeAt(0) <= 32) && JSON_START.test(value);
  if (typeof value !== 'object') return false;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) if (mayNeedMending(value[index])) return true;
  } else if (isRecord(value) && !ArrayBuffer.isView(value)) {
    for (const key in value) if (value[key] === null || mayNeedMending(value[key])) return true;
  }
  return false;
}

class Mender {
  readonly #pass = newPass();
  /** By target, then by value. The branches of a recursive union would otherwise each mend the same children. */
  readonly #mended = new Map<unknown, Map<unknown, unknown>>();

  constructor(private readonly validator: JsonValidator) {}

  mend(schema: unknown, given: unknown): unknown {
    if (!isRecord(schema)) return given;
    if (typeof given === 'string' ? !JSON_START.test(given) : typeof given !== 'object' || given === null) return given;
    let value = typeof given === 'string' ? parseFor(schema, given) : given;
    if (schema[PATCH_KEYWORD] === true)
      return typeof value === 'string' ? parseFor({ type: ['object', 'array'] }, value) : value;
    if (Array.isArray(value)) value = this.#mendItems(schema, value);
    else if (isPlainObject(value)) value = this.#mendFields(schema, value);
    if (typeof schema.$ref === 'string')
      value = this.#follow(locate(this.validator.root, schema.$ref, schema)?.schema, value);
    if (Array.isArray(schema.allOf)) for (const part of schema.allOf) value = this.mend(part, value);
    if (Array.isArray(schema.anyOf)) value = this.#mendChoice(schema.anyOf, value);
    if (Array.isArray(schema.oneOf)) value = this.#mendChoice(schema.oneOf, value);
    if (schema.if !== undefined) value = this.mend(this.#accepts(schema.if, value) ? schema.then : schema.else, value);
    return value;
  }

  #accepts(schema: unknown, value: unknown): boolean {
    return this.validator.accepts(schema, value, this.#pass);
  }

  #follow(target: unknown, value: unknown): unknown {
    const known = this.#mended.get(target) ?? new Map();
    this.#mended.set(target, known);
    if (known.has(value)) return known.get(value);
    if (this.#accepts(target, value)) return value;
    // Set first, for a schema that leads straight back to itself.
    known.set(value, value);
    const mended = this.mend(target, value);
    known.set(value, mended);
    return mended;
  }

  #mendChoice(branches: unknown[], value: unknown): unknown {
    const candidates = this.validator.candidatesAmong(branches)(value);
    if (candidates.some((branch) => this.#accepts(branch, value))) return value;
    const likely =
      candidates.length === 1 ? candidates : candidates.filter((branch) => this.validator.resembles(branch, value));
    let closest = value;
    for (const branch of likely.length > 0 ? likely : branches) {
      const mended = this.mend(branch, value);
      if (mended === value) continue;
      if (this.#accepts(branch, mended)) return mended;
      // The call will be refused, and should be refused for its real faults only.
      if (likely.length === 1 || typeof value === 'string') closest = mended;
    }
    return closest;
  }

  #mendItems(schema: Keywords, items: unknown[]): unknown[] {
    const { first, rest } = itemSchemas(schema);
    let copy: unknown[] | undefined;
    for (let index = 0; index < items.length; index++) {
      const item = this.mend(first[index] ?? rest, items[index]);
      if (item === items[index]) continue;
      copy ??= [...items];
      copy[index] = item;
    }
    return copy ?? items;
  }

  #mendFields({ properties, required, additionalProperties, patternProperties }: Keywords, fields: Keywords): Keywords {
    if (properties === undefined && additionalProperties === undefined) return fields;
    const kept: [string, unknown][] = [];
    let isChanged = false;
    for (const key of Object.keys(fields)) {
      const isDeclared = isRecord(properties) && Object.hasOwn(properties, key);
      const schema = isDeclared ? properties[key] : patternProperties === undefined && additionalProperties;
      const given = fields[key];
      const isOptional = given === null && isDeclared && !(Array.isArray(required) && required.includes(key));
      const value = isOptional && !this.#accepts(schema, null) ? undefined : this.mend(schema, given);
      if (value !== undefined) kept.push([key, value]);
      isChanged ||= value !== given;
    }
    return isChanged ? Object.fromEntries(kept) : fields;
  }
}

function parseFor({ type }: Keywords, text: string): unknown {
  const types = [type].flat();
  if (types.includes('string') || !(types.includes('object') || types.includes('array'))) return text;
  try {
    const value = decodeJson(text);
    // It refuses nesting that would overflow the stack in the steps that follow.
    checkJson(value);
    return types.includes(typeOf(value)) ? value : text;
  } catch {
    return text;
  }
}
