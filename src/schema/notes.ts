import { encodeJson } from '../core/json/codec.js';
import { isRecord, type JsonValue } from '../core/json/value.js';
import { compareText } from '../core/text.js';
import { canonicalSchema, sortKeys } from './arrange.js';
import { hasAny, type Keywords } from './keywords.js';
import type { Notes } from './model.js';

// Each is [lowest, highest, unit].
const RANGES = [
  ['minimum', 'maximum', ''],
  ['minLength', 'maxLength', ' chars'],
  ['minItems', 'maxItems', ' items'],
  ['minProperties', 'maxProperties', ' keys'],
] as const;
const LABELS = Object.entries({
  exclusiveMinimum: '> ',
  exclusiveMaximum: '< ',
  multipleOf: 'multiple of ',
  format: 'format: ',
  pattern: 'pattern: ',
  contentEncoding: 'encoding: ',
  contentMediaType: 'media type: ',
});
/** Rules that no type can hold. The model reads them as they were written. */
export const UNTYPED_RULES = [
  'not',
  'if',
  'then',
  'else',
  'contains',
  'dependencies',
  'dependentRequired',
  'dependentSchemas',
];
const BOUND_KEYWORDS = new Set([...RANGES.flatMap((range) => range.slice(0, 2)), ...LABELS.map(([key]) => key)]);
const RULE_KEYWORDS = new Set([
  'uniqueItems',
  'deprecated',
  'patternProperties',
  'propertyNames',
  'examples',
  ...UNTYPED_RULES,
]);

/** `name` is the field's or the definition's own, which a generated title only repeats. */
export function readNotes(schema: Keywords, name: string | undefined): Notes | undefined {
  const description = describe(schema, name);
  const constraints = hasAny(schema, BOUND_KEYWORDS) ? readBounds(schema) : [];
  if (hasAny(schema, RULE_KEYWORDS)) constraints.push(...readRules(schema));
  if (description === undefined && schema.default === undefined && constraints.length === 0) return undefined;
  return { description, default: sortKeys(schema.default) as JsonValue | undefined, constraints };
}

function describe({ description, title }: Keywords, name = ''): string | undefined {
  if (typeof description === 'string' && description.trim() !== '') return description.trim();
  const letters = (text: string): string => text.toLowerCase().replace(/[\s_-]/g, '');
  return typeof title === 'string' && title.trim().includes(' ') && letters(title) !== letters(name)
    ? title.trim()
    : undefined;
}

function readBounds(schema: Keywords): string[] {
  const found: string[] = [];
  for (const [lowKey, highKey, unit] of RANGES) {
    const [low, high] = [bound(schema[lowKey]), bound(schema[highKey])];
    if (low === undefined && high === undefined) continue;
    // Draft 4 makes a bound exclusive with a flag beside it.
    const [above, below] = [schema.exclusiveMinimum, schema.exclusiveMaximum].map(
      (flag) => flag === true && unit === '',
    );
    if (low !== undefined && high !== undefined && !above && !below)
      found.push(`${low === high ? low : `${low} to ${high}`}${unit}`);
    else {
      if (low !== undefined) found.push(`${above ? '>' : '>='} ${low}${unit}`);
      if (high !== undefined) found.push(`${below ? '<' : '<='} ${high}${unit}`);
    }
  }
  for (const [key, label] of LABELS) {
    const value = schema[key];
    if (typeof value === 'string' || bound(value) !== undefined) found.push(`${label}${value}`);
  }
  return found;
}

function readRules(schema: Keywords): string[] {
  const found: string[] = [];
  if (schema.uniqueItems === true) found.push('unique items');
  if (schema.deprecated === true) found.push('deprecated');
  if (isRecord(schema.patternProperties))
    found.push(`key pattern: ${Object.keys(schema.patternProperties).sort(compareText).join(' or ')}`);
  if (isRecord(schema.propertyNames) && Object.keys(schema.propertyNames).some((key) => key !== 'type')) {
    found.push(`keys: ${encodeJson(canonicalSchema({ ...schema.propertyNames, type: undefined }))}`);
  }
  for (const key of UNTYPED_RULES) {
    if (schema[key] !== undefined) found.push(`${key} ${describeRule(schema[key])}`);
  }
  if (Array.isArray(schema.examples) && schema.examples.length > 0) {
    found.push(`e.g. ${schema.examples.map((example) => encodeJson(sortKeys(example))).join(', ')}`);
  }
  return found;
}

function bound(value: unknown): number | bigint | undefined {
  // zod puts the safe range on every integer, where it says nothing.
  if (typeof value === 'number') return Math.abs(value) === Number.MAX_SAFE_INTEGER ? undefined : value;
  return typeof value === 'bigint' ? value : undefined;
}

/** Says the common rule, on one field's value or presence, in words, and any other as JSON. */
function describeRule(rule: unknown): string {
  const canonical = canonicalSchema(rule);
  if (!isRecord(canonical)) return encodeJson(canonical);
  const { properties = {}, required = [], ...rest } = canonical;
  if (Object.keys(rest).length > 0 || !isRecord(properties) || !Array.isArray(required)) return encodeJson(canonical);
  const parts = Object.entries(properties).map(([name, schema]) => {
    const constant = isRecord(schema) && Object.keys(schema).join() === 'const';
    return `${name} is ${encodeJson(constant ? schema.const : schema)}`;
  });
  const present = required.filter((name) => !Object.hasOwn(properties, name)).map((name) => `${name} is given`);
  return [...parts, ...present].join(' and ') || '{}';
}
