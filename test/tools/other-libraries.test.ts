import { expect, test } from 'vitest';
import * as z from 'zod';
import { validate } from '../../src/tools/validate.js';

const LARGE = 1e6;
const positives = z.array(z.number().refine((n) => n > 0));

/** zod behind the bare Standard Schema interface, where it can only be called, as any other library can. */
function opaque(schema, watch = (_) => {}) {
  const { validate: own, jsonSchema } = schema['~standard'];
  const watched = (value) => {
    watch(value);
    return own(value);
  };
  return { '~standard': { version: 1, vendor: 'other', jsonSchema, validate: watched } };
}

test.each([
  ['a type', z.array(z.string())],
  ['a rule that its JSON Schema lacks', positives],
])('a library is never given 100,000 items that break %s', async (_, schema) => {
  const lengths = new Set();
  const watched = opaque(schema, ({ length }) => lengths.add(length));
  expect((await validate(watched, Array(100_000).fill(0), LARGE)).violations).toHaveLength(51);
  expect([...lengths]).toEqual([1000]);
});

test('a fault that is found in a sample has its place in the whole value', async () => {
  const { violations } = await validate(opaque(positives), Array(100_000).fill(1).fill(0, 50_000), LARGE);
  expect(violations.slice(0, 2).map(({ path }) => path)).toEqual([[50_000], [50_100]]);
});

test('a large value is accepted though its JSON Schema, or a sample of it, would be refused', async () => {
  const schema = opaque(z.array(z.string().regex(/^a$/i).toLowerCase()).min(2000));
  const checked = await validate(schema, Array(2000).fill('A'), LARGE);
  expect(checked).toEqual({ value: Array(2000).fill('a'), violations: [] });
});

test('text on which a pattern would backtrack for years is refused', async () => {
  const schema = opaque(z.string().regex(/^([a-z]+\s?)*$/));
  expect((await validate(schema, `${'a'.repeat(60)}!`)).violations[0].message).toMatch(/^must match pattern/);
  expect((await validate(schema, 'a'.repeat(60))).violations).toEqual([]);
});

test('what a library throws is thrown, under a time limit too', () => {
  expect(() => validate(opaque(z.string(), JSON.parse), 'x'.repeat(60))).toThrow(SyntaxError);
});
