import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { hasEscapedLines } from '../../src/runtime/run/escaped-lines.js';
import { backends, languages, ownRuntime, sharedRuntime } from '../support/backends.js';
import { expectToFail, expectToShow } from '../support/programs.js';

test.each([
  ['python', String.raw`# Add them\nprint(1 + 1)`, true],
  ['python', String.raw`x = "a"\nprint(x)`, true],
  ['python', String.raw`import json  # for later\nprint(1)`, true],
  ['python', '```python\\nprint(1)\\n```', true],
  ['python', String.raw`print("a\nb", '#\nprint(1)', """"\n""")`, false],
  ['python', String.raw`print(f"{"\n".join("ab")}")`, false],
  ['python', String.raw`print(7 // 2, "\n")  # ends in \n, as lines do`, false],
  ['python', '# Split on \\n here\nprint(1)', false],
  ['typescript', String.raw`// Add them\nconsole.log(1 + 1)`, true],
  ['typescript', String.raw`/* x */\nconst x = 1;\nreturn x`, true],
  ['typescript', String.raw`return "a\nb".split(/\n/) // on \n`, false],
  ['typescript', 'return `a\\nb`', false],
])('line breaks that were escaped in %s: %s', (language, program, expected) => {
  expect(hasEscapedLines(program, language)).toBe(expected);
});

describe.each(languages)('$name', async (backend) => {
  const { runtime } = await sharedRuntime(backend);
  const isPython = backend.options.language === 'python';

  test('a program on one line that opens with a comment names the cause', () =>
    expectToFail(runtime, String.raw`${isPython ? '#' : '//'} One\nreturn 1`, /one line, with a literal \\n/));

  test.runIf(isPython)("the model reads a dict's keys in the program's order", () =>
    expectToShow(
      runtime,
      `return {"500": [{"b": ',"1":', "2": 2**70, "1": 1}], "404": 3}`,
      '{"500":[{"b":",\\"1\\":","2":1180591620717411303424,"1":1}],"404":3}',
    ),
  );
});

test.each(backends.filter(({ portable }) => !portable))("$name has the host's time zone", async (backend) => {
  vi.stubEnv('TZ', 'Asia/Tokyo');
  onTestFinished(() => vi.unstubAllEnvs());
  const { run } = await ownRuntime(backend);
  const { value } = await run([
    'import datetime, time\nreturn [datetime.datetime.fromtimestamp(0).hour, time.timezone // 60]',
    'return [new Date(0).getHours(), new Date(0).getTimezoneOffset()]',
  ]);
  expect(value).toEqual([9, -540]);
});
