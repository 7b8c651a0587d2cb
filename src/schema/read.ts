import { messageOf } from '../core/errors.js';
import { isRecord } from '../core/json/value.js';
import { compareText } from '../core/text.js';
import { type Definition, type Draft, NEVER, NULL, objectOf, UNKNOWN, unionOf, withNotes } from './draft.js';
import { intersect, TooComplex } from './intersect.js';
import { BYTES_KEYWORD, hasAny, IMAGE_KEYWORD, type Keywords } from './keywords.js';
import { literalsOf } from './literals.js';
import { readNotes, UNTYPED_RULES } from './notes.js';
import { escapeStep, unescapeStep } from './pointer.js';
import { locate } from './references.js';

export type Warn = (pointer: string, message: string) => void;

const MAX_DEPTH = 100;
const OBJECT_KEYWORDS = ['properties', 'required', 'additionalProperties', 'patternProperties'];
const UNTYPED_KEYWORDS = ['$dynamicRef', '$recursiveRef', ...UNTYPED_RULES];
const COMBINING_KEYWORDS = new Set(['$ref', 'allOf', 'anyOf', 'oneOf', ...UNTYPED_KEYWORDS]);

/** Reads one JSON Schema. What it cannot express becomes `unknown`, at that node alone. */
export class SchemaReader {
  readonly #definitions = new Map<string, Definition>();
  readonly #budget = { steps: 20_000 };
  #depth = 0;
  #rootIsReferenced = false;

  constructor(
    private readonly root: unknown,
    private readonly side: 'input' | 'output',
    private readonly warn: Warn,
  ) {}

  readRoot(): Draft {
    const root = this.#define('#', this.root);
    const draft = root.read() as Draft;
    // Reading one definition can add more. A map's iterator sees those too.
    for (const definition of this.#definitions.values()) definition.read();
    return this.#rootIsReferenced ? { form: { kind: 'ref', target: root } } : draft;
  }

  /** Whether what was read holds a reference. */
  get hasReferences(): boolean {
    return this.#rootIsReferenced || this.#definitions.size > 1;
  }

  #define(pointer: string, schema: unknown): Definition {
    let definition = this.#definitions.get(pointer);
    if (definition === undefined) {
      const name = /^#\/(?:\$defs|definitions|components\/schemas)\/([^/]+)$/.exec(pointer)?.[1];
      let draft: Draft | undefined;
      let reading = false;
      const read = (): Draft | undefined => {
        if (reading) return draft;
        reading = true;
        draft = this.#read(schema, pointer, name);
        return draft;
      };
      definition = { pointer, name: name?.startsWith('__schema') ? undefined : name && unescapeStep(name), read };
      this.#definitions.set(pointer, definition);
    }
    return definition;
  }

  #widen(pointer: string, why: string): Draft {
    this.warn(pointer, why);
    return UNKNOWN;
  }

  #read(schema: unknown, pointer: string, name?: string): Draft {
    if (typeof schema === 'boolean') return schema ? UNKNOWN : NEVER;
    if (!isRecord(schema)) return this.#widen(pointer, 'this is not a schema');
    if (this.#depth === MAX_DEPTH) return this.#widen(pointer, `it is nested more than ${MAX_DEPTH} levels deep`);
    this.#budget.steps += 20;
    this.#depth++;
    try {
      const type = hasAny(schema, COMBINING_KEYWORDS)
        ? this.#readType(schema, pointer)
        : this.#readOwnType(schema, pointer);
      const draft = withNotes(schema.nullable === true ? unionOf([type, NULL]) : type, readNotes(schema, name));
      const { title } = schema;
      return typeof title === 'string' && /^[A-Z][A-Za-z0-9]*$/.test(title) && draft.form.kind === 'object'
        ? { form: draft.form, title, notes: draft.notes }
        : draft;
    } catch (error) {
      return this.#widen(pointer, messageOf(error));
    } finally {
      this.#depth--;
    }
  }

  #readType(schema: Keywords, pointer: string): Draft {
    const parts: Draft[] = [];
    if (typeof schema.$ref === 'string') parts.push(this.#readReference(schema.$ref, schema, pointer));
    if (Array.isArray(schema.allOf)) parts.push(...this.#readEach(schema.allOf, `${pointer}/allOf`));
    for (const key of ['anyOf', 'oneOf']) {
      const branches = schema[key];
      if (Array.isArray(branches)) parts.push(this.#readChoice(branches, `${pointer}/${key}`));
    }
    for (const key of UNTYPED_KEYWORDS) {
      if (schema[key] !== undefined) this.warn(pointer, `no type can hold "${key}"`);
    }
    const own = this.#readOwnType(schema, pointer);
    // Merging `type: object` into a reference would only cost the reference its name.
    const adds = !(schema.$ref !== undefined && own.form.kind === 'map' && own.form.value === UNKNOWN);
    if (adds) parts.unshift(own);
    return parts.reduce((merged, part) => {
      try {
        return intersect(merged, part, this.#budget);
      } catch (error) {
        if (!(error instanceof TooComplex)) throw error;
        this.warn(pointer, 'its parts are too intricate to merge, so one is left out');
        return merged;
      }
    });
  }

  #readEach(schemas: unknown[], pointer: string): Draft[] {
    return schemas.map((schema, index) => this.#read(schema, `${pointer}/${index}`));
  }

  #readReference(ref: string, from: Keywords, pointer: string): Draft {
    const found = locate(this.root, ref, from);
    if (found === undefined) return this.#widen(pointer, `$ref ${JSON.stringify(ref)} is not in this schema`);
    this.#rootIsReferenced ||= found.pointer === '#';
    return { form: { kind: 'ref', target: this.#define(found.pointer, found.schema) } };
  }

  #readChoice(branches: unknown[], pointer: string): Draft {
    const needs = branches.map((branch) =>
      isRecord(branch) && Object.keys(branch).length === 1 && Array.isArray(branch.required)
        ? branch.required
        : undefined,
    );
    if (needs.length === 0 || needs.includes(undefined)) return unionOf(this.#readEach(branches, pointer));
    // As a union, this would repeat every field once for each branch.
    const choices = needs.map((names) => (names ?? []).map(String).sort(compareText).join(' and '));
    return withNotes(UNKNOWN, {
      constraints: [`needs ${pointer.endsWith('oneOf') ? 'exactly one of: ' : ''}${choices.join(' or ')}`],
    });
  }

  #readOwnType(schema: Keywords, pointer: string): Draft {
    if (schema[IMAGE_KEYWORD] === true) return { form: { kind: 'image' } };
    if (schema[BYTES_KEYWORD] === true) return { form: { kind: 'bytes' } };
    const declared = schema.type ?? impliedType(schema);
    const type = Array.isArray(declared)
      ? unionOf([...new Set(declared)].sort().map((name) => this.#readNamedType(name, schema, pointer)))
      : this.#readNamedType(declared, schema, pointer);
    const values = schema.const === undefined ? schema.enum : [schema.const];
    if (!Array.isArray(values)) return type;
    const allText = declared === 'string' && values.every((value) => typeof value === 'string');
    return allText ? literalsOf(values) : intersect(literalsOf(values), type, { steps: Infinity });
  }

  #readNamedType(name: unknown, schema: Keywords, pointer: string): Draft {
    switch (name) {
      case undefined:
        return UNKNOWN;
      case 'null':
      case 'boolean':
      case 'number':
      case 'string':
        return { form: { kind: name } };
      case 'integer':
        return { form: { kind: isWide(schema) ? 'wideInteger' : 'integer' } };
      case 'array':
        return this.#readArray(schema, pointer);
      case 'object':
        return this.#readObject(schema, pointer);
      default:
        return this.#widen(pointer, `${JSON.stringify(name)} is not a JSON Schema type`);
    }
  }

  #readArray(schema: Keywords, pointer: string): Draft {
    const [itemsKey, restKey] = Array.isArray(schema.items) ? ['items', 'additionalItems'] : ['prefixItems', 'items'];
    const rest = this.#read(schema[restKey] ?? true, `${pointer}/${restKey}`);
    const listed = schema[itemsKey];
    if (!Array.isArray(listed)) return { form: { kind: 'list', item: rest } };
    const items = this.#readEach(listed, `${pointer}/${itemsKey}`);
    const closed = rest === NEVER || Number(schema.maxItems) <= items.length;
    const minItems = Math.min(Number(schema.minItems) || 0, items.length);
    return { form: { kind: 'tuple', items, minItems, rest: closed ? undefined : rest } };
  }

  #readObject(schema: Keywords, pointer: string): Draft {
    const required = new Set(Array.isArray(schema.required) ? schema.required.map(String) : []);
    const properties = isRecord(schema.properties) ? schema.properties : {};
    const patterns = isRecord(schema.patternProperties) ? schema.patternProperties : {};
    const others = Object.keys(patterns)
      .sort(compareText)
      .map((pattern) => this.#read(patterns[pattern], `${pointer}/patternProperties/${escapeStep(pattern)}`));
    if (schema.additionalProperties)
      others.push(this.#read(schema.additionalProperties, `${pointer}/additionalProperties`));
    const extra = others.length === 0 ? undefined : unionOf(others);
    const names = Object.keys(properties);
    for (const name of required) if (!Object.hasOwn(properties, name)) names.push(name);
    const fields = names.sort(compareText).map((name) => {
      const shape = Object.hasOwn(properties, name)
        ? this.#read(properties[name], `${pointer}/properties/${escapeStep(name)}`, name)
        : (extra ?? UNKNOWN);
      return { name, required: required.has(name), shape: withoutNullDefault(shape) };
    });
    const closed = schema.additionalProperties === false || (pointer === '#' && schema.properties !== undefined);
    // That a result may hold anything else is no reason to let a misspelt field pass for one.
    const offered = this.side === 'output' && extra?.form.kind === 'unknown' && !extra.notes ? undefined : extra;
    if (fields.length > 0 || (closed && extra === undefined)) return objectOf(fields, offered);
    return { form: { kind: 'map', value: extra ?? UNKNOWN } };
  }
}

/** That a field defaults to null says no more than that it may be left out. */
function withoutNullDefault(draft: Draft): Draft {
  if (draft.notes?.default !== null) return draft;
  const { description, constraints } = draft.notes;
  return {
    ...draft,
    notes: description === undefined && !constraints?.length ? undefined : { description, constraints },
  };
}

function impliedType(schema: Keywords): string | undefined {
  if (OBJECT_KEYWORDS.some((key) => schema[key] !== undefined)) return 'object';
  return schema.items !== undefined || schema.prefixItems !== undefined ? 'array' : undefined;
}

function isWide({ format, minimum, maximum }: Keywords): boolean {
  return (
    format === 'int64' ||
    format === 'uint64' ||
    [minimum, maximum].some((bound) => Math.abs(Number(bound)) > Number.MAX_SAFE_INTEGER)
  );
}
