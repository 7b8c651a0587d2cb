import { describe, expect, test } from 'vitest';
import * as z4 from 'zod';
import * as z3 from 'zod/v3';
import { validate } from '../../src/tools/validate.js';

async function expectSame(schema, values, minBytes = 0) {
  for (const given of values) {
    const [ours, theirs] = [await validate(schema, given, minBytes), await schema.safeParseAsync(given)];
    const issues = theirs.error?.issues.map(({ path, message }) => ({ path, message })) ?? [];
    expect(ours).toEqual({ value: theirs.data, violations: issues });
  }
}

describe.each([
  ['zod 4', z4],
  ['zod 3', z3],
])('%s', (_, z) => {
  test('values and messages are those of the schema itself', async () => {
    const tree = z.lazy(() => z.union(['a', 'b'].map((op) => z.object({ kids: z.array(tree), op: z.enum([op]) }))));
    const deep = (op, depth = 8) => (depth ? { op: 'b', kids: [deep(op, depth - 1)] } : { op, kids: [] });
    const schemas = [
      z
        .string()
        .trim()
        .regex(/^(a+)+$/i, 'only a')
        .transform((text) => text.length),
      z.string().email().optional().catch('none'),
      z.string().superRefine((text, context) => text === 'A' && context.addIssue({ code: 'custom', message: 'no' })),
      z.array(z.string().refine(async (text) => text !== 'x', 'not x')).min(2),
      z.object({ a: z.number().default(1), b: z.instanceof(Date).optional() }).strict(),
      z.object({}).catchall(z.coerce.string()),
      z.record(z.string().regex(/^[ab]$/), z.number().nullable()),
      z.tuple([z.string()]).rest(z.number()),
      z.discriminatedUnion('op', [z.object({ op: z.literal('a') }), z.object({ op: z.literal('b'), a: z.number() })]),
      z.intersection(z.object({ a: z.number() }), z.object({ b: z.number() })).readonly(),
      z.preprocess(String, z.enum(['A', 'null'])),
      tree,
    ];
    const values = [
      ' aA ',
      'A',
      'a@b.co',
      null,
      ['x', 'y'],
      ['x', 1],
      {},
      { a: 1, b: 2 },
      { c: 1 },
      deep('a'),
      deep('c'),
    ];
    for (const schema of schemas) await expectSame(schema, values);
  });

  test('a union is explained by the one branch whose literals the value has', async () => {
    const schema = z.union([z.object({ op: z.literal('a') }), z.object({ op: z.literal('b'), n: z.number() })]);
    expect((await validate(schema, { op: 'b', n: 1 })).value).toEqual({ op: 'b', n: 1 });
    expect((await validate(schema, { op: 'b' })).violations.map(({ path }) => path)).toEqual([['n']]);
    expect((await validate(schema, { op: 'c' })).violations.map(({ path }) => path)).toEqual([[]]);
  });

  test('a recursive union with no literals takes no exponential time', async () => {
    const tree = z.lazy(() => z.union(['a', 'b'].map((op) => z.object({ kids: z.array(tree), op: z.enum([op]) }))));
    const value = Array(60)
      .fill()
      .reduce((kid) => ({ op: 'b', kids: [kid] }), { op: 'b', kids: [] });
    expect(await validate(tree, value)).toEqual({ value, violations: [] });
  });

  test('any number of small integers satisfy a bigint schema', async () => {
    expect((await validate(z.array(z.bigint()), Array(1000).fill(1))).value).toEqual(Array(1000).fill(1n));
  });

  test('a refinement never sees items that were passed over', async () => {
    const schema = z.array(z.string().min(2)).refine((items) => items.every((item) => item.trim()));
    expect((await validate(schema, [...Array(60).fill('a'), 5])).violations).toHaveLength(51);
  });

  test('a large value, which is parsed in steps, gives what the schema itself does', async () => {
    const row = z.object({ id: z.number().transform(String), tags: z.array(z.string()).default([]) });
    const rows = z.array(row);
    const schemas = [
      z.object({ rows: rows.optional() }),
      z.object({ rows: rows.max(5000).refine((all) => all.at(-1).id === '1', 'the last') }),
      z.object({ rows: rows.min(5000) }),
      z.object({ rows: z.array(row.refine(async ({ id }) => id !== '2098', 'taken')) }),
      z.object({ rows: z.preprocess((all) => all.slice(1), rows) }),
      z.record(z.string(), z.union([z.array(z.string()), rows.transform((all) => all.reverse())])),
      z.intersection(z.object({ rows }), z.object({ rows })),
    ];
    const good = Array.from({ length: 2100 }, (_, id) => ({ id }));
    const tags = Array(4100).fill('t');
    const values = [good, good.with(2099, { id: 'x' }), [{ id: 1, tags }], [{ id: 1, tags: [...tags, 5] }]];
    for (const schema of schemas)
      await expectSame(
        schema,
        values.map((rows) => ({ rows })),
        1e6,
      );
  });

  test('other work goes on while a long list is parsed, and each refinement runs once', async () => {
    const seen = [];
    const slow = z.number().refine((n) => {
      if (n === 0) setImmediate(() => seen.push('other work'));
      // This uses up the time of a step.
      if (n === 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
      return seen.push(n);
    });
    const numbers = Array.from({ length: 5000 }, (_, n) => n);
    const schema = z.array(slow).max(5000);
    await validate(schema, []);
    expect((await validate(schema, numbers, 1e6)).value).toEqual(numbers);
    expect(seen).toEqual(numbers.toSpliced(4000, 0, 'other work'));
    expect((await validate(z.array(z.number()).max(2), numbers, 1e6)).violations).toMatchObject([{ path: [] }]);
  });

  test('an async refinement does not make a long list of wrong items be parsed to its end', async () => {
    const list = ['a', ...Array(50_000).fill(0)];
    Object.defineProperty(list, 50_000, { get: () => expect.unreachable() });
    const schema = z.array(z.string().refine(async () => true));
    expect((await validate(schema, list, 1e6)).violations).toHaveLength(51);
  });

  test('a large value that the schema coerces is accepted, though its JSON Schema would refuse it', async () => {
    expect((await validate(z.array(z.coerce.string()), Array(500).fill(1), 1e6)).value).toEqual(Array(500).fill('1'));
  });
});

test("zod 4's own kinds of schema keep their meaning", async () => {
  const node = z4.object({
    id: z4.uuid().optional(),
    get kids() {
      return z4.array(node).optional();
    },
  });
  const numbered = Object.fromEntries(Array.from({ length: 60 }, (_, index) => [index, 'x']));
  const schemas = [
    node,
    z4.json(),
    z4.stringbool(),
    z4.url({ hostname: /^a+\.co$/ }),
    z4.base64(),
    z4.templateLiteral(['id-', z4.number()]),
    z4.stringFormat('short', /^.{1,3}$/),
    z4.string().startsWith('id').lowercase(),
    z4.record(z4.number(), z4.string()),
    z4.record(z4.enum(['kids']), z4.any()),
    z4.looseRecord(z4.string().regex(/^9/), z4.number()),
  ];
  const values = [
    'yes',
    'id-1',
    'https://a.co',
    'https://b.co',
    'YQ==',
    { kids: [{ id: 'x' }] },
    { kids: [{}] },
    numbered,
  ];
  for (const schema of schemas) await expectSame(schema, values);
});
