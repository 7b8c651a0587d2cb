import { isRecord } from '../../src/core/json/value.js';
import { locate } from '../../src/schema/references.js';

const ONE = [
  'items',
  'additionalItems',
  'additionalProperties',
  'contains',
  'not',
  'if',
  'then',
  'else',
  'propertyNames',
  'unevaluatedItems',
  'unevaluatedProperties',
];
const LISTS = ['allOf', 'anyOf', 'oneOf', 'prefixItems', 'items'];
const MAPS = ['properties', 'patternProperties', '$defs', 'definitions', 'dependentSchemas'];
const TYPES = new Set(['null', 'boolean', 'integer', 'number', 'string', 'array', 'object']);
const COMPARED = ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf', 'const', 'enum'];
const COUNTS = ['minLength', 'maxLength', 'minItems', 'maxItems', 'minProperties', 'maxProperties'];

/**
 * A schema of any draft, rewritten as one that Ajv's 2020-12 class compiles, so that Ajv can be the
 * tests' independent judge. A rule that it cannot check is dropped.
 */
export function repairSchema(root: unknown): object | boolean {
  const targets = new Map<string, { index: number; schema: unknown }>();

  function repair(given: unknown): Record<string, unknown> | boolean {
    if (!isRecord(given)) return given !== false;
    const {
      $schema,
      $id,
      id,
      $anchor,
      $async,
      $defs,
      definitions,
      $dynamicRef,
      $dynamicAnchor,
      $recursiveRef,
      $recursiveAnchor,
      nullable,
      ...schema
    } = given;
    for (const key of LISTS) if (Array.isArray(schema[key])) schema[key] = schema[key].map(repair);
    for (const key of ONE)
      if (schema[key] !== undefined && !Array.isArray(schema[key])) schema[key] = repair(schema[key]);
    for (const key of MAPS) {
      const entries = isRecord(schema[key]) && Object.entries(schema[key]);
      schema[key] = entries ? Object.fromEntries(entries.map(([name, child]) => [name, repair(child)])) : undefined;
    }
    const target = typeof schema.$ref === 'string' ? locate(root, schema.$ref, given) : undefined;
    if (target && !targets.has(target.pointer))
      targets.set(target.pointer, { index: targets.size, schema: target.schema });
    schema.$ref = target && `#/$defs/${targets.get(target.pointer)?.index}`;
    if (Array.isArray(schema.items))
      Object.assign(schema, { prefixItems: schema.items, items: schema.additionalItems });
    repairValues(schema);
    return nullable === true ? { if: { type: 'null' }, else: schema } : schema;
  }

  const repaired = repair(root);
  if (typeof repaired === 'boolean') return repaired;
  // Repairing one target can add more. A map's iterator sees those too.
  const $defs = Object.fromEntries(Array.from(targets.values(), ({ index, schema }) => [index, repair(schema)]));
  return { ...repaired, $defs };
}

function repairValues(schema: Record<string, unknown>): void {
  if (![schema.type].flat().every((name) => TYPES.has(name as string))) schema.type = undefined;
  if (!Array.isArray(schema.required)) schema.required = undefined;
  if (!Array.isArray(schema.enum) || schema.enum.length === 0) schema.enum = undefined;
  if (typeof schema.pattern !== 'string') schema.pattern = undefined;
  for (const [flag, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    if (schema[flag] === true) Object.assign(schema, { [flag]: schema[bound], [bound]: undefined });
  }
  for (const key of [...COUNTS, ...COMPARED.slice(0, 5)]) {
    if (typeof schema[key] !== 'number' && typeof schema[key] !== 'bigint') schema[key] = undefined;
  }
  for (const key of COUNTS) if (typeof schema[key] === 'bigint') schema[key] = Number(schema[key]);
  const large = COMPARED.filter(
    (key) => [schema[key]].flat().some(isLarge) && (key !== 'const' || isLarge(schema.const)),
  );
  for (const key of large) schema[key] = undefined;
}

function isLarge(value: unknown): boolean {
  return typeof value === 'bigint' || (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER);
}
