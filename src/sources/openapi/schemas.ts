import { isRecord } from '../../core/json/value.js';
import { BYTES_KEYWORD, type Keywords } from '../../schema/keywords.js';
import { escapeStep, unescapeStep } from '../../schema/pointer.js';
import { splitReference } from '../../schema/references.js';
import type { ApiDocument } from './document.js';
import { isBinary } from './media.js';
import { freeName } from './operations.js';

export const BYTES = { type: 'object', [BYTES_KEYWORD]: true };
export const BYTES_OR_TEXT = { anyOf: [BYTES, { type: 'string' }] };
const NAMED_FILE = {
  title: 'NamedFile',
  type: 'object',
  properties: { name: { type: 'string' }, mimeType: { type: 'string' }, data: BYTES_OR_TEXT },
  required: ['name', 'data'],
  additionalProperties: false,
};
const FILE = { anyOf: [...BYTES_OR_TEXT.anyOf, NAMED_FILE] };

const words = (text: string): Set<string> => new Set(text.split(' '));
const NESTED = words(
  'allOf anyOf oneOf not if then else items prefixItems additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties propertyNames',
);
const BY_NAME = words('properties patternProperties dependentSchemas');
const IN_PLACE = words('allOf anyOf oneOf');
const PLAIN = words(
  'type format title description default deprecated examples nullable enum const required dependentRequired pattern minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems uniqueItems minContains maxContains minProperties maxProperties contentEncoding contentMediaType',
);
const SUFFIXES: Record<string, string> = { multipart: '_form', merge: '_patch' };
const NONE: ReadonlySet<string> = new Set();

/** A schema that others refer to. It is converted once, for all the tools that use it. */
interface Definition {
  name: string;
  source: unknown;
  converted?: Converted;
}

export interface Converted {
  schema: unknown;
  uses: Set<Definition>;
}

/**
 * Turns a document's schemas into JSON Schema, for one direction.
 * Only a multipart request can hold files, and in a merge patch a null removes a field.
 */
export class SchemaConverter {
  readonly #definitions = new Map<unknown, Definition>();
  readonly #names = new Set<string>();
  readonly #roots = new Map<unknown, Converted>();
  readonly #visited = new Set<unknown>();
  readonly #absent = new Map<unknown, ReadonlySet<string>>();

  constructor(
    private readonly document: ApiDocument,
    private readonly side: 'request' | 'multipart' | 'merge' | 'response',
  ) {}

  convert(source: unknown): Converted {
    let converted = this.#roots.get(source);
    if (converted === undefined) {
      const uses = new Set<Definition>();
      converted = { schema: this.#build(source, uses, NONE), uses };
      this.#roots.set(source, converted);
    }
    return converted;
  }

  /** The `$defs` that these schemas need, at any depth. */
  definitionsOf(parts: readonly Converted[]): Keywords {
    const needed = new Set(parts.flatMap(({ uses }) => [...uses]));
    const definitions: Keywords = Object.create(null);
    for (const definition of needed) {
      definition.converted ??= this.convert(definition.source);
      definitions[definition.name] = definition.converted.schema;
      for (const used of definition.converted.uses) needed.add(used);
    }
    return { ...definitions };
  }

  #refer(source: unknown, ref: string, uses: Set<Definition>): string {
    let definition = this.#definitions.get(source);
    if (definition === undefined) {
      // A name that starts with __schema is not shown. Two kinds of request may meet in one tool's `$defs`.
      const name = nameIn(ref) ?? `__schema${this.#definitions.size}`;
      definition = { name: freeName(name + (SUFFIXES[this.side] ?? ''), this.#names), source };
      this.#definitions.set(source, definition);
    }
    uses.add(definition);
    return `#/$defs/${encodeURIComponent(escapeStep(definition.name))}`;
  }

  #child(source: unknown, uses: Set<Definition>, absent = NONE): unknown {
    if (!isRecord(source) || !Object.keys(source).some((key) => NESTED.has(key) || BY_NAME.has(key)))
      return this.#build(source, uses, absent);
    // A YAML alias, or a document that was dereferenced in memory, has one object in many places, or inside itself.
    if (this.#visited.has(source)) return { $ref: this.#refer(source, '', uses) };
    this.#visited.add(source);
    return this.#build(source, uses, absent);
  }

  #field(source: unknown, uses: Set<Definition>): unknown {
    const schema = this.#child(source, uses);
    return this.side === 'merge' ? { anyOf: [schema, { type: 'null' }] } : schema;
  }

  /** `outer` has the properties that the schemas beside this one leave out in this direction. */
  #build(source: unknown, uses: Set<Definition>, outer: ReadonlySet<string>): unknown {
    if (!isRecord(source)) return typeof source === 'boolean' ? source : {};
    if (this.side === 'multipart' && isBinary(source)) return { ...FILE, description: source.description };
    const own = this.#absentFrom(source);
    const absent = outer.size === 0 ? own : new Set([...outer, ...own]);
    const schema: Keywords = {};
    for (const key in source) {
      const value = source[key];
      if (PLAIN.has(key)) {
        if (typeof value !== 'number' || Number.isFinite(value)) schema[key] = value;
      } else if (NESTED.has(key)) {
        const child = (each: unknown): unknown => this.#child(each, uses, IN_PLACE.has(key) ? absent : NONE);
        // Branches often overlap, or only a discriminator tells them apart, and then `oneOf` refuses what the API takes.
        const isLoose = key === 'oneOf' && source.anyOf === undefined && ![value].flat().every(onlyRequires);
        schema[isLoose ? 'anyOf' : key] = Array.isArray(value) ? value.map(child) : child(value);
      } else if (BY_NAME.has(key) && isRecord(value)) {
        const kept = Object.entries(value).filter(([name]) => !absent.has(name));
        schema[key] = Object.fromEntries(kept.map(([name, each]) => [name, this.#field(each, uses)]));
      }
    }
    if (Array.isArray(source.required)) schema.required = source.required.filter((name) => !absent.has(name));
    else if ('required' in schema) delete schema.required;
    if (source.type === 'string') quoteValues(schema);
    // Its subtypes refer to it, and a value of one has their fields too.
    if (source.discriminator && source.properties && !(source.oneOf || source.anyOf))
      schema.additionalProperties ??= true;
    if (source['x-nullable'] === true) schema.nullable = true;
    if (typeof source.$ref === 'string') {
      this.document.follow(source);
      let target = this.document.target(source);
      if (isFileLink(target)) target = this.document.target(target) ?? target;
      // One that leaves the document stays, and is reported as widened.
      schema.$ref = target === undefined ? source.$ref : this.#refer(target, source.$ref, uses);
    }
    return schema;
  }

  /** The `readOnly` properties of a request's schema, or the `writeOnly` ones of a response's. */
  #absentFrom(source: unknown): ReadonlySet<string> {
    if (!isRecord(source) || !(source.properties || source.allOf || source.$ref)) return NONE;
    const known = this.#absent.get(source);
    if (known) return known;
    const names = new Set<string>();
    this.#absent.set(source, names);
    const flag = this.side === 'response' ? 'writeOnly' : 'readOnly';
    const isMarked = (schema: unknown): boolean => Object(schema)[flag] === true;
    for (const [name, field] of Object.entries(Object(source.properties))) {
      const parts = [field, ...[Object(field).allOf ?? []].flat()];
      if (parts.some((part) => isMarked(part) || isMarked(this.document.follow(part)))) names.add(name);
    }
    const target = typeof source.$ref === 'string' ? this.document.target(source) : undefined;
    for (const part of [target, source.allOf].flat()) for (const name of this.#absentFrom(part)) names.add(name);
    return names;
  }
}

/** The name that a reference gives its schema: a key in a table of them, or the name of its file. */
function nameIn(ref: string): string | undefined {
  const [address, pointer] = splitReference(ref);
  if (pointer === '') return /([^/]+)\.\w+$/.exec(address)?.[1];
  const key = /^(?:\/definitions|\/components\/schemas|\/.*\/\$defs|)\/([^/]+)$/.exec(pointer)?.[1];
  return key && unescapeStep(key);
}

/** `components.schemas` often only lists the files that hold its schemas. */
function isFileLink(schema: unknown): schema is Keywords {
  return isRecord(schema) && Object.keys(schema).join() === '$ref' && !String(schema.$ref).startsWith('#');
}

/** Authors often leave the quotes off a string such as `404` or `true`, and nothing would fit the schema then. */
function quoteValues(schema: Keywords): void {
  const quote = (value: unknown): unknown => (typeof value === 'object' ? value : String(value));
  if (Array.isArray(schema.enum)) schema.enum = schema.enum.map(quote);
  for (const key of ['const', 'default']) if (schema[key] !== undefined) schema[key] = quote(schema[key]);
}

function onlyRequires(branch: unknown): boolean {
  return Object.keys(Object(branch)).join() === 'required';
}
