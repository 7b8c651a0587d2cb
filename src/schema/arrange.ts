import { encodeJson } from '../core/json/codec.js';
import { isRecord } from '../core/json/value.js';
import { compareText } from '../core/text.js';

/** Puts items in some order. `key` gives the text that a sort would go by. */
export type Arrange = <T>(items: T[], key: (item: T) => string) => T[];

const sorted: Arrange = (items, key) =>
  items
    .map((item) => [key(item), item] as const)
    .sort(([a], [b]) => compareText(a, b))
    .map(([, item]) => item);

const DATA = new Set(['default', 'const', 'examples']);
const SETS = new Set(['required', 'enum', 'type']);
/** The keywords whose keys are names, and not keywords. */
export const SCHEMA_MAPS = new Set([
  'properties',
  'patternProperties',
  '$defs',
  'definitions',
  'dependentSchemas',
  'dependencies',
]);

/** A copy of a schema with everything whose order means nothing put in the given order. */
export function arrangeSchema(schema: unknown, arrange: Arrange): unknown {
  if (Array.isArray(schema)) return schema.map((item) => arrangeSchema(item, arrange));
  return arrangeEntries(schema, arrange, (value, key) => {
    if (DATA.has(key)) return arrangeData(value, arrange);
    if (SETS.has(key) && Array.isArray(value))
      return arrange(arrangeData(value, arrange) as unknown[], (item) => encodeJson(item));
    if (SCHEMA_MAPS.has(key)) return arrangeEntries(value, arrange, (child) => arrangeSchema(child, arrange));
    return arrangeSchema(value, arrange);
  });
}

export function canonicalSchema(schema: unknown): unknown {
  return arrangeSchema(schema, sorted);
}

export function sortKeys(data: unknown): unknown {
  return arrangeData(data, sorted);
}

function arrangeData(data: unknown, arrange: Arrange): unknown {
  if (Array.isArray(data)) return data.map((item) => arrangeData(item, arrange));
  return arrangeEntries(data, arrange, (value) => arrangeData(value, arrange));
}

function arrangeEntries(value: unknown, arrange: Arrange, change: (value: unknown, key: string) => unknown): unknown {
  if (!isRecord(value)) return value;
  return Object.fromEntries(arrange(Object.keys(value), (key) => key).map((key) => [key, change(value[key], key)]));
}
