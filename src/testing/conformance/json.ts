import assert from 'node:assert/strict';
import { type Case, caught, fails, returns, succeeds } from './kit.js';

const nest = (depth: number): unknown => (depth === 0 ? 1 : [nest(depth - 1)]);

const CROSSING = [
  null,
  [true, false, 0, -1, 0.1, 5e-324, 1.7976931348623157e308, 2 ** 53 - 1, 2 ** 53, -1e20, 1e21],
  [2n ** 53n, -(2n ** 64n), 10n ** 5000n],
  ['', 'nul \0', 'lone \ud800 \udfff', '🙂 \u2028 "\\', '12345678901234567890'],
  JSON.parse('{"__proto__": {"a": 1}, "constructor": 2, "": {}}'),
  nest(250),
];

const REFUSED: [python: string, typescript: string, message: RegExp][] = [
  [
    '{"rows": [0, {"when": __import__("datetime").datetime.now()}]}',
    '{ rows: [0, { when: new Date() }] }',
    /\$\.rows\[1\]\.when is a (datetime|Date)\b.*(isoformat|toISOString)/,
  ],
  ['{"a b": float("nan")}', '{ "a b": NaN }', /\$\["a b"\] is NaN/],
  ['[float("-inf")]', '[-Infinity]', /\$\[0\] is -Infinity/],
  ['{"a": {1, 2}}', '{ a: new Set([1, 2]) }', /\$\.a is a set/i],
  ['{"a": b"x"}', '{ a: new Uint8Array(1) }', /\$\.a is a (bytes|Uint8Array)/],
  ['{"a": {1: 2}}', '{ a: { [Symbol()]: 2 } }', /\$\.a has .*key/],
  ['{"a": lambda: 1}', '{ a() {} }', /\$\.a is a function/],
  ['[type("Point", (), {})()]', '[new (class Point {})()]', /\$\[0\] is a Point/],
  ['[0, ...]', '[0, , 1]', /\$\[1\] is (an ellipsis|undefined)/],
  ['(lambda a: a.append(a) or a)([])', '((a) => (a.push(a), a))([])', /\$\[0\] contains itself/],
  [
    '__import__("json").loads("[" * 257 + "]" * 257)',
    'JSON.parse("[".repeat(257) + "]".repeat(257))',
    /more than 256 levels/,
  ],
];

export const jsonCases: Case[] = [
  {
    name: 'values cross equal as results, as arguments and as the returned value',
    async check({ run }) {
      let received: unknown;
      const keep = (value: unknown): void => {
        received = value;
      };
      const source = [
        'v = await tools.give()\nawait tools.keep(v)\nreturn v',
        'const v = await tools.give(); await tools.keep(v); return v',
      ] as const;
      assert.deepEqual(succeeds(await run(source, { tools: { give: () => CROSSING, keep } })).value, CROSSING);
      assert.deepEqual(received, CROSSING);
    },
  },
  returns(
    'numbers cross by value',
    ['return [1.0, -0.0, 2**53, 2.0**53]', 'return [1n, -0, 2n ** 53n, 2 ** 53]'],
    [1, 0, 2n ** 53n, 2 ** 53],
  ),
  returns(
    'a large integer arrives as an integer, and a large float as a float',
    [
      'return [isinstance(x, int) for x in await tools.give()]',
      'return (await tools.give()).map((x) => typeof x === "bigint")',
    ],
    [true, false],
    { tools: { give: () => [2n ** 60n, 2 ** 60] } },
  ),
  returns(
    'the usual containers cross as lists and objects',
    [
      'from collections import Counter, defaultdict\nreturn [(1, 2), Counter("aa"), defaultdict(list, b=[])]',
      'return [[1, 2], { a: 2, gone: undefined }, Object.assign(Object.create(null), { b: [] })]',
    ],
    [[1, 2], { a: 2 }, { b: [] }],
  ),
  returns('256 levels cross', 'return await tools.echo(await tools.give())', nest(256), {
    tools: { give: () => nest(256) },
  }),
  {
    name: 'a bad argument is an error with its path, which the program can catch',
    async check({ run }) {
      const source = [
        `errors = []\nfor value in [${REFUSED.map(([python]) => python)}]:\n    try:\n        await tools.never(value)\n    except ToolCallError as error:\n        errors.append(str(error))\nreturn errors`,
        `return Promise.all([${REFUSED.map(([, typescript]) => typescript)}].map((value) => tools.never(value).catch((error) => error.message)))`,
      ] as const;
      const errors = succeeds(await run(source, { tools: { never: () => assert.fail('dispatched') } }))
        .value as string[];
      for (const [index, [, , message]] of REFUSED.entries()) assert.match(errors[index] ?? '', message);
    },
  },
  {
    name: 'a bad tool result is an error with its path, which the program can catch',
    async check({ run }) {
      const { value } = succeeds(
        await run(caught(['await tools.give()', 'await tools.give()']), {
          tools: { give: () => ({ a: [new Map()] }) },
        }),
      );
      assert.match(String(value), /\$\.a\[0\] is a Map/);
    },
  },
  {
    name: 'a bad returned value is invalid-output',
    async check({ run }) {
      fails(await run(['return {"a": {1}}', 'return { a: new Set() }']), 'invalid-output', /\$\.a is a set/i);
    },
  },
  {
    name: 'an argument or a result over the message limit is an error that the program can catch',
    options: { maxMessageBytes: 10_000 },
    async check({ run }) {
      const tools = { give: () => 'é'.repeat(6000) };
      assert.match(
        String(succeeds(await run(caught(['await tools.give()', 'await tools.give()']), { tools })).value),
        /limit.* 10000/,
      );
      assert.match(
        String(
          succeeds(await run(caught(['await tools.echo("é" * 6000)', 'await tools.echo("é".repeat(6000))']))).value,
        ),
        /limit.* 10000/,
      );
    },
  },
];
