import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { backends, sharedRuntime } from '../support/backends.js';

const codeUnits = fc.array(fc.oneof(fc.nat(127), fc.nat(0xffff), fc.integer({ min: 0xd800, max: 0xdfff })), {
  maxLength: 8,
});
const text = fc.oneof(
  codeUnits.map((units) => String.fromCharCode(...units)),
  fc.constantFrom('__proto__', 'toJSON', '9007199254740993'),
);
const leaf = fc.oneof(
  fc.constantFrom(null, true, false),
  fc.maxSafeInteger(),
  fc.double({ noNaN: true, noDefaultInfinity: true }).map((number) => number + 0),
  fc.tuple(fc.bigInt({ min: 2n ** 53n, max: 10n ** 40n }), fc.constantFrom(1n, -1n)).map(([size, sign]) => size * sign),
  text,
);
const { value: json } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    leaf,
    fc.array(tie('value'), { maxLength: 4 }),
    fc.array(fc.tuple(text, tie('value')), { maxLength: 4 }).map(Object.fromEntries),
  ),
}));

describe.each(backends)('$name', async (backend) => {
  const { run } = await sharedRuntime(backend, { retainState: true });

  test('any JSON comes back equal, as an argument and as the returned value', async () => {
    const stateOwner = {};
    const property = fc.asyncProperty(json, async (sent) => {
      let received;
      const keep = (value) => {
        received = value;
        return value;
      };
      const { value, error } = await run('return await tools.keep(await tools.give())', {
        stateOwner,
        tools: { give: () => sent, keep },
      });
      expect([error, received, value]).toStrictEqual([undefined, sent, sent]);
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
