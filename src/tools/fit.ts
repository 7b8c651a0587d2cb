import { isToolImage } from '../core/binding-values.js';
import { isAttachment, toAttachment } from '../core/json/pack.js';
import { isPlainObject, isRecord } from '../core/json/value.js';
import { BYTES_KEYWORD, DATE_KEYWORD, IMAGE_KEYWORD, type Keywords } from '../schema/keywords.js';
import { locate } from '../schema/references.js';
import { MOST_LISTED, type Violation } from './violations.js';

const DATE_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?)(Z|[+-]\d\d:?\d\d)?)?$/i;
const withDates = new WeakMap<object, boolean>();

export function declaresDates(schema: unknown): boolean {
  if (!isRecord(schema)) return false;
  if (!withDates.has(schema)) withDates.set(schema, holdsKey(schema, DATE_KEYWORD, new Set()));
  return withDates.get(schema) as boolean;
}

function holdsKey(part: unknown, key: string, seen: Set<unknown>): boolean {
  if (typeof part !== 'object' || part === null || seen.has(part)) return false;
  seen.add(part);
  return key in part || Object.values(part).some((child) => holdsKey(child, key, seen));
}

/**
 * Gives each part of a value the form that its place in a JSON Schema asks for: a `Date` for the text of one, and
 * base64 for bytes. Bytes or an image anywhere else are violations, since JSON Schema would take them for objects.
 */
export function fitToSchema(root: unknown, given: unknown): { value: unknown; violations: Violation[] } {
  const violations: Violation[] = [];
  const path: (string | number)[] = [];
  const expansions = new Map<unknown, Keywords[]>();
  const refuse = (message: string): void =>
    void (violations.length <= MOST_LISTED && violations.push({ path: [...path], message }));

  function expand(schema: unknown): Keywords[] {
    if (!isRecord(schema)) return [];
    if (expansions.has(schema)) return expansions.get(schema) as Keywords[];
    expansions.set(schema, []);
    const target = typeof schema.$ref === 'string' ? locate(root, schema.$ref, schema)?.schema : undefined;
    const all = [schema, ...[target, schema.anyOf, schema.oneOf, schema.allOf].flat().flatMap(expand)];
    expansions.set(schema, [...new Set(all)]);
    return expand(schema);
  }

  function visit(value: unknown, schemas: Keywords[]): unknown {
    if (isAttachment(value)) return fitAttachment(value, schemas, refuse);
    if (typeof value === 'string') return fitText(value, schemas, refuse);
    if (!Array.isArray(value) && !isPlainObject(value)) return value;
    const possible = schemas.length > 1 ? schemas.filter((schema) => !isRuledOut(schema, value)) : schemas;
    const enter = (child: unknown, step: string | number): unknown => {
      if (typeof child !== 'string' && typeof child !== 'object') return child;
      const children =
        possible.length === 1
          ? childrenOf(possible[0] as Keywords, step)
          : possible.flatMap((schema) => childrenOf(schema, step));
      path.push(step);
      const fitted = visit(child, children.length === 1 ? expand(children[0]) : [...new Set(children.flatMap(expand))]);
      path.pop();
      return fitted;
    };
    if (Array.isArray(value)) return value.map(enter);
    const copy = { ...value };
    for (const key in copy) copy[key] = enter(copy[key], key);
    return copy;
  }

  return { value: visit(given, expand(root)), violations };
}

/** Whether this is a branch of a tagged union that the value does not take. */
function isRuledOut({ properties }: Keywords, value: object): boolean {
  return (
    isRecord(properties) &&
    Object.entries(properties).some(
      ([key, field]) =>
        isRecord(field) && typeof field.const === 'string' && key in value && Reflect.get(value, key) !== field.const,
    )
  );
}

function childrenOf(schema: Keywords, step: string | number): unknown[] {
  const { properties, patternProperties, additionalProperties, prefixItems, items, additionalItems } = schema;
  if (typeof step === 'number') {
    const [listed, rest] = Array.isArray(items) ? [items, additionalItems] : [prefixItems, items];
    return [(Array.isArray(listed) && listed[step]) || rest];
  }
  if (isRecord(properties) && Object.hasOwn(properties, step)) return [properties[step]];
  return [additionalProperties, ...Object.values(Object(patternProperties))];
}

function fitAttachment(value: object, schemas: Keywords[], refuse: (message: string) => void): unknown {
  const has = (keyword: string): boolean => schemas.some((schema) => schema[keyword] === true);
  if (isToolImage(value) && has(IMAGE_KEYWORD)) return value;
  const { data } = toAttachment(value);
  if (has(BYTES_KEYWORD)) return isToolImage(value) ? new Uint8Array(data) : data;
  const encodings = schemas.flatMap(({ contentEncoding, format }) => [
    contentEncoding,
    format === 'byte' ? 'base64' : format,
  ]);
  const encoding = (['base64', 'base64url'] as const).find((each) => encodings.includes(each));
  if (encoding) return Buffer.from(data.buffer, data.byteOffset, data.length).toString(encoding);
  if (has(IMAGE_KEYWORD)) refuse('is bytes, and must be an Image. Pass Image(bytes)');
  else if (isToolImage(value)) refuse('is an Image, which the tool does not take here. Show it with inspect(...)');
  else refuse('is bytes, which the tool does not take here. Pass text, or base64 text');
  return value;
}

function fitText(text: string, schemas: Keywords[], refuse: (message: string) => void): unknown {
  if (!schemas.some((schema) => schema[DATE_KEYWORD])) return text;
  const others = schemas.filter((schema) => !schema[DATE_KEYWORD] && [schema.type].flat().includes('string'));
  if (others.some((schema) => schema.const === undefined && schema.enum === undefined)) return text;
  const date = readDate(text);
  if (date === undefined && others.length === 0) refuse('must be a date and time, such as "2030-01-31T09:30:00Z"');
  return date ?? text;
}

/** Text with no offset is UTC, so that a call means the same on every host. */
function readDate(text: string): Date | undefined {
  const [, day, time = '00:00', offset = 'Z'] = DATE_TIME.exec(text) ?? [];
  const date = new Date(`${day}T${time}${offset.toUpperCase()}`);
  // JavaScript would roll 30 February over into March.
  return day && !Number.isNaN(date.getTime()) && new Date(day).toISOString().startsWith(day) ? date : undefined;
}
