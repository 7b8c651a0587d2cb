import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeJson, encodeJson } from '../../src/core/json/codec.js';
import { backends, sharedRuntime } from '../support/backends.js';

const text = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.constantFrom('__proto__', '\\', '\\"', '\udc00\ud800', '\0', '-0', '[[', '9007199254740993'),
);
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(null, true, false),
    fc.double({ noNaN: true, noDefaultInfinity: true }).map((number) => number + 0),
    fc.maxSafeInteger(),
    fc.bigInt().filter((integer) => !Number.isSafeInteger(Number(integer))),
    text,
    fc.array(tie('json')),
    fc.array(fc.tuple(text, tie('json'))).map(Object.fromEntries),
  ),
}));

test('any value is read back as it was written', () => {
  fc.assert(
    fc.property(json, (value) => void expect(decodeJson(encodeJson(value))).toEqual(value)),
    { seed: 1, numRuns: 1000 },
  );
});

test.each([
  ['[-0, -0.0, -1e-400, 1.0, 1E2]', [0, 0, 0, 1, 100]],
  [
    '[9007199254740991, 9007199254740992, 9007199254740992.0, 0.12345678901234568]',
    [2 ** 53 - 1, 2n ** 53n, 2 ** 53, 0.12345678901234568],
  ],
])('%s is read by value', (source, expected) => {
  expect(decodeJson(source)).toEqual(expected);
});

test.each([
  ['1e999', /not finite/],
  ['['.repeat(60_000_000), /256 levels/],
  ['9'.repeat(100_002), /100000 digits/],
  ['[1,', SyntaxError],
  ['{12345678901234567890: 1}', SyntaxError],
  ['[-00]', SyntaxError],
])('bad text %# is refused', (source, error) => {
  expect(() => decodeJson(source)).toThrow(error);
});

test('a value that is huge through sharing is refused without being walked whole', () => {
  let value = [];
  for (let level = 0; level < 100; level++) value = [value, value];
  expect(() => encodeJson(value, { maxBytes: 100_000 })).toThrow(/limit of 100000 bytes/);
});

describe.each(backends)('$name', async (backend) => {
  const { run } = await sharedRuntime(backend);

  test('any value goes through a program and back', async () => {
    const values = fc.sample(json, { seed: 2, numRuns: 500 });
    const back = [];
    const source = [
      'for i in range(500): await tools.keep(await tools.give(i))',
      'for (let i = 0; i < 500; i++) await tools.keep(await tools.give(i))',
    ];
    const { error } = await run(source, {
      tools: { give: (index) => values[index], keep: (value) => void back.push(value) },
    });
    expect(error).toBeUndefined();
    expect(back).toEqual(values);
  });
});
