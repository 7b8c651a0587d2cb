import { Type } from '@sinclair/typebox';
import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readCatalog } from '../../src/schema/catalog.js';
import { inferShape } from '../../src/schema/infer.js';
import { validate } from '../../src/tools/validate.js';
import { listViolations } from '../../src/tools/violations.js';
import { corpusFiles, corpusTest } from '../support/shared.js';

const faults = (schema, value) => listViolations(validate(schema, value).violations);
const DRAFTS = {
  draft7: 'http://json-schema.org/draft-07/schema#',
  'draft2020-12': 'https://json-schema.org/draft/2020-12/schema',
};
const suite = Object.entries(DRAFTS).flatMap(([draft, $schema]) =>
  corpusFiles(`json-schema-suite/tests/${draft}`).map((file) => ({ ...file, $schema })),
);

corpusTest('the JSON Schema test suite passes, but for remote documents', suite, () => {
  const wrong = [];
  let count = 0;
  for (const { name, data, $schema } of suite.filter(({ name }) => !['refRemote', 'vocabulary'].includes(name))) {
    for (const { description, schema: bare, tests } of data) {
      // The suite tells a schema's draft by its folder alone.
      const schema = typeof bare === 'object' ? { $schema, ...bare } : bare;
      const text = JSON.stringify(schema);
      const usesRemote =
        text.includes('"$ref":"http://json-schema.org') ||
        text.includes('"$ref":"https://json-schema.org') ||
        (name === 'dynamicRef' &&
          /"\$ref":"[^"]*(?:\/detached-dynamicref|extendible-dynamic-ref|tree)\.json/.test(text));
      for (const { data: value, valid } of usesRemote ? [] : tests) {
        count++;
        if ((faults(schema, value) === '') !== valid) wrong.push(`${valid ? 'refused' : 'accepted'}: ${description}`);
      }
    }
  }
  expect(count).toBeGreaterThan(2000);
  expect(wrong).toEqual([]);
});

test('the keywords beside a $ref hold, unless the schema names a draft that ignores them', () => {
  const schema = { definitions: { list: { type: 'array' } }, items: { $ref: '#/definitions/list', maxItems: 1 } };
  expect(faults(schema, [[1, 2]])).toBe('- $[0]: must NOT have more than 1 items');
  expect(faults({ ...schema, $schema: DRAFTS.draft7 }, [[1, 2], 3])).toBe('- $[1]: must be array, not number');
});

test('uniqueItems agrees with Ajv', () => {
  const schema = { uniqueItems: true };
  const ajv = new Ajv2020({ strict: false }).compile(schema);
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(0, 1, 0.5, '', '1', 'null', null, true),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom('a', 'b'), tie('value'), { noNullPrototype: true }),
    ),
  }));
  const agrees = fc.property(
    fc.array(value, { maxLength: 6 }),
    (items) => (faults(schema, items) === '') === ajv(items),
  );
  fc.assert(agrees, { seed: 1, numRuns: 2000 });
  expect(faults(schema, [2n ** 60n, 2n ** 60n + 1n, 2 ** 60])).toContain('items 0 and 2');
});

test('a wide union, which is indexed by its constants, agrees with Ajv', () => {
  const constant = fc.constantFrom('a', 'b', 'c', 1, 2, true, null, [1], { op: 'a' });
  const tag = fc.oneof(
    fc.record({ const: constant }),
    fc.record({ enum: fc.uniqueArray(constant, { minLength: 1, maxLength: 2 }) }),
    fc.constantFrom({ $ref: '#/$defs/b' }, { type: 'string' }, false),
  );
  const holder = fc.dictionary(fc.constantFrom('op', 'to'), tag).map((properties) => ({ properties, type: 'object' }));
  const branch = fc.oneof(
    tag,
    holder,
    holder.map((part) => ({ allOf: [part] })),
  );
  const union = fc.tuple(fc.constantFrom('anyOf', 'oneOf'), fc.array(branch, { minLength: 9, maxLength: 12 }));
  const values = fc.array(
    fc.oneof(constant, fc.dictionary(fc.constantFrom('op', 'to'), constant, { noNullPrototype: true })),
    { minLength: 20 },
  );
  const ajv = new Ajv2020({ strict: false, validateSchema: false });
  const agrees = fc.property(union, values, ([keyword, branches], given) => {
    const schema = { $defs: { b: { const: 'b' } }, [keyword]: branches };
    expect(given.map((value) => faults(schema, value) === '')).toEqual(
      given.map((value) => ajv.validate(schema, value)),
    );
  });
  fc.assert(agrees, { seed: 1, numRuns: 60 });
});

test('large integers are compared by their digits', () => {
  const limit = 2n ** 63n - 1n;
  for (const schema of [{ maximum: limit }, { enum: [limit] }, { multipleOf: limit }])
    expect([faults(schema, limit) === '', faults(schema, limit + 1n) === '']).toEqual([true, false]);
});

test.each([
  ['TypeBox', Type.Recursive((node) => Type.Object({ id: Type.String(), kids: Type.Array(node) }))],
  ['an $anchor', { $anchor: 'n', type: 'object', properties: { kids: { type: 'array', items: { $ref: '#n' } } } }],
  ["draft 7's anchor", { $id: '#n', type: 'object', properties: { kids: { type: 'array', items: { $ref: '#n' } } } }],
])('a recursive schema by %s is enforced and typed', (_, tree) => {
  const inputSchema = { type: 'object', properties: { tree } };
  expect(faults(inputSchema, { tree: { id: 'a', kids: [{ id: 'b', kids: [] }] } })).toBe('');
  expect(faults(inputSchema, { tree: { id: 'a', kids: [5] } })).toBe('- $.tree.kids[0]: must be object, not number');
  const { warnings, catalog } = readCatalog([{ name: 't', inputSchema, outputSchema: { type: 'null' } }]);
  expect(warnings).toEqual([]);
  expect(JSON.stringify(catalog)).not.toContain('unknown');
});

test('a union is explained by the branch that the value was meant for', () => {
  const branch = (kind, type) => ({ type: 'object', properties: { kind: { const: kind }, size: { type } } });
  const schema = { oneOf: [branch('a', 'string'), branch('b', 'integer'), { type: 'null' }] };
  expect(faults(schema, { kind: 'b', size: 'x' })).toBe('- $.size: must be integer, not string');
});

test('a schema that leads back to itself ends, and a broken rule costs only itself', () => {
  expect(faults({ allOf: [{ $ref: '#' }], type: 'text', required: true, maximum: 1 }, 2)).toBe('- $: must be <= 1');
});

test('what is said of a large value is short', () => {
  const keys = Array.from({ length: 60 }, (_, index) => [`${index}${'a'.repeat(30_000)}`, 0]);
  const text = faults({ additionalProperties: false }, Object.fromEntries(keys));
  expect([text.length < 10_000, text.endsWith('- and more')]).toEqual([true, true]);
  expect(inferShape([{ [`${'a'.repeat(1e6)}!`]: 1 }])).toEqual({ kind: 'map', value: { kind: 'integer' } });
  const wide = (depth) =>
    depth ? Object.fromEntries(keys.slice(0, 30).map((_, at) => [`f${at}`, wide(depth - 1)])) : 0;
  expect(JSON.stringify(inferShape([wide(3)])).length).toBeLessThan(40_000);
});
