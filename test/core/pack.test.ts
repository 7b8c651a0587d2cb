import fc from 'fast-check';
import { expect, test } from 'vitest';
import { packValue, unpackValue } from '../../src/core/json/pack.js';
import { ToolImage } from '../../src/index.js';

const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.string({ unit: 'binary' }),
    fc.constantFrom(null, true, 1.5, 2n ** 70n, '\0'),
    fc.uint8Array(),
    fc.uint8Array().map((data) => new ToolImage({ mimeType: 'image/png', data })),
    fc.array(tie('value')),
    fc.dictionary(fc.constantFrom('a', '', '\0', '__proto__'), tie('value'), { noNullPrototype: true }),
  ),
}));

test('any value with attachments comes back equal', () => {
  fc.assert(
    fc.property(value, (given) => void expect(unpackValue(packValue(given))).toStrictEqual(given)),
    { seed: 16 },
  );
  expect(unpackValue(packValue(undefined))).toBeUndefined();
  expect(unpackValue(packValue([Buffer.from('ab')]))).toStrictEqual([new Uint8Array([97, 98])]);
});

test.each([
  '\0[]',
  '\0[{"at":[],"size":5}]\0null\0ab',
  '\0[{"at":[],"size":-1}]\0null\0ab',
  '\0[{"at":["__proto__","a"],"size":1}]\0{}\0a',
  '\0[{"at":["a"],"size":1}]\0{"a":1}\0a',
])('malformed bytes are refused: %j', (text) => {
  expect(() => unpackValue(Buffer.from(text))).toThrow(SyntaxError);
});
