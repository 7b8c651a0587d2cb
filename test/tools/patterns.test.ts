import { parseRegExpLiteral } from '@eslint-community/regexpp';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { linearMatcher } from '../../src/tools/patterns/linear.js';
import { validate } from '../../src/tools/validate.js';

const accepts = (pattern, text) => validate({ pattern }, text).violations.length === 0;

test("the linear engine gives JavaScript's answers", () => {
  const atom = fc.constantFrom(...'a K é 😀 . \\s \\S \\w \\W \\d [^a] [^] [a-z] [😀-😎] \\p{L} \\n'.split(' '));
  const repeat = fc.constantFrom('', '', '*', '+', '?', '{2}', '{1,2}?');
  const run = fc.array(fc.tuple(atom, repeat), { maxLength: 3 }).map((parts) => parts.flat().join(''));
  const source = fc
    .tuple(fc.constantFrom('', '^', '^(?=.*a)', '^(?!a)(?=.)'), run, run, repeat, fc.constantFrom('', '$'))
    .map(([start, first, second, times, end]) => `${start}(${first}|${second})${times}${end}`);
  const text = fc.string({ unit: fc.constantFrom(...'akKKéÉ😀😁𝒜 \u00a0\r\n1_', '\ud83d'), maxLength: 4 });
  const agrees = fc.property(
    source,
    fc.constantFrom('', 'u', 'iu', 'i', 's'),
    fc.array(text, { minLength: 10 }),
    (pattern, flags, texts) => {
      // Without `u`, this range runs backwards.
      const regex = new RegExp(flags.includes('u') ? pattern : pattern.replaceAll('😀-', '😀'), flags);
      expect(texts.map(linearMatcher(parseRegExpLiteral(regex)))).toEqual(texts.map((each) => regex.test(each)));
    },
  );
  fc.assert(agrees, { seed: 1, numRuns: 400 });
});

test.each([
  ['\\A[a-z]+\\z', 'abc', 'abc1'],
  ['\\A\\d+\\Z', '12', '12Z'],
  ['^[[:alnum:]]+$', 'abc123', 'a]'],
  ['^[[:alpha:]_-][^[:space:]]*$', '_x', 'a b'],
  ['(?i)^abc$', 'ABC', 'abd'],
  ['^(?P<q>["\'])\\w+(?P=q)$', '"a"', '"a\''],
  ['^\\p{Alnum}+\\pL\\p{Greek}$', '1éλ', '1éa'],
  ['^[\\p{L}\\_\\w-.]+\\:$', 'é-.:', '{:'],
  ['^\\Qa.b\\E\\x{41}{,2}$', 'a.bAA', 'axb'],
  ['^(?>a++)b{x}$', 'aab{x}', 'b{x}'],
  ['^(?=.*\\d)(?!.*\\s).{4,}$', 'abc1', 'ab 1'],
  ['^\\w+(?<!_)$', 'a_b', 'ab_'],
  ['^(?:[a-z]{1,2000},?)+$', 'ab,c', 'ab,1'],
])('%s admits %s and refuses %s', (pattern, good, bad) => {
  expect([accepts(pattern, good), accepts(pattern, bad)]).toEqual([true, false]);
});

test.each(['^\\h+$', '^[a-z&&[^b]]$', '^(a)(?1)$', '('])('%s is left for the tool to check', (pattern) => {
  expect(accepts(pattern, 'any text')).toBe(true);
});

test('text that a backtracking pattern cannot judge in time is refused, even under "not"', () => {
  const rule = { pattern: '^(a+)+\\1$' };
  for (const schema of [rule, { not: rule }])
    expect(validate(schema, `${'a'.repeat(60)}!`).violations[0].message).toContain('takes too long');
  expect(accepts(rule.pattern, 'aaaa')).toBe(true);
});
