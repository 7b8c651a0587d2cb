import { describe, expect, test } from 'vitest';
import { Kind } from '../../src/core/protocol/frames.js';
import { readEnding, readNote } from '../../src/runtime/run/ending.js';
import { backends, sharedRuntime } from '../support/backends.js';

const NAMES = ['search', 'send', 'list_orders', 'getUser', 'get-users', 'import'];
const tools = Object.fromEntries(NAMES.map((name) => [name, () => null]));

const FAILURES = [
  [
    'a recursion shows its frame once',
    ['def f(): f()\nf()', 'function f() { f() }\nf()'],
    /line 1, in f\n.*f\(\).*\n {2}\[(at least )?\d+ times\]/,
  ],
  [
    "a callback on its caller's line is no recursion",
    ['list(map(lambda x: x.a, [None]))', '[null].map((x) => x.a)'],
    /^(?!.*times\]).*line 1/s,
  ],
  [
    'a deep stack keeps both of its ends',
    [
      'def a(n): return b(n - 1) if n else 1 / 0\ndef b(n): return a(n)\na(10)',
      'function a(n) { return n ? b(n - 1) : null.x }\nfunction b(n) { return a(n) }\na(10)',
    ],
    /line 3.*\[10 more frames\]|\[10 more frames\].*line 3/s,
  ],
  [
    'a long message says how much was cut',
    ['raise ValueError("x" * 5000)', 'throw new Error("x".repeat(5000))'],
    /: x{4000}\.\.\. \[1000 more characters\]/,
  ],
  [
    'the cause of an error gets its hint',
    [
      'try: send()\nexcept NameError as error: raise ValueError("outer") from error',
      'try { send() } catch (cause) { throw new Error("outer", { cause }) }',
    ],
    /(That led to|Caused by):.*\nHint: Write `await tools\.send\(\.\.\.\)`\.$/s,
  ],
  [
    'a package for the network is not worth looking for',
    ['import aiohttp.absent', 'import axios from "axios"; axios.get("")'],
    /Hint: This program has no network/,
  ],
  [
    'an error that cannot be read is still an exception',
    [
      'class E(OSError):\n    errno = property(lambda self: 1 / 0)\nraise E("odd")',
      'throw Object.defineProperty(new Error(), "name", { get() { throw 1 } })',
    ],
    /E: odd$|cannot be read$/,
  ],
];

describe.each(backends)('$name', async (backend) => {
  const { run } = await sharedRuntime(backend);

  test.each(FAILURES)('%s', async (_, source, pattern) => {
    const { error } = await run(source, { tools });
    expect(error).toMatchObject({ kind: 'exception', message: expect.stringMatching(pattern) });
  });

  test('a group shows its first members, counts the rest and gives a hint once', async () => {
    const { error, value } = await run([
      `import sys\nif sys.version_info < (3, 11): return "no groups"
raise ExceptionGroup("all", await asyncio.gather(*[asyncio.to_thread(lambda: math) for _ in range(6)], return_exceptions=True))`,
      'await Promise.any(Array.from({ length: 6 }, async () => path))',
    ]);
    if (value === 'no groups') return;
    expect(error.message.match(/^ {2}\| (Name|Reference)Error/gm)).toHaveLength(4);
    expect(error.message).toMatch(/\n {2}\| \[2 more errors\]\nHint: Add `import [^\n]*$/);
  });

  test('a function that does not exist gets the same message in both languages', async () => {
    const names = JSON.stringify(['serach', 'get_user', 'fetch_orders', 'search_notes', 'imprt', 'zzz']);
    const source = [
      `said = []\nfor name in ${names}:\n    try: tools[name]()\n    except KeyError as error: said.append(str(error))\nreturn said`,
      `return ${names}.map((name) => { try { tools[name]() } catch (error) { return error.message } })`,
    ];
    expect((await run(source, { bindings: [{ global: 'tools', functions: tools }] })).value).toEqual([
      'tools.serach does not exist. Did you mean tools.search?',
      'tools.get_user does not exist. Did you mean tools.getUser, tools["get-users"]?',
      'tools.fetch_orders does not exist. Did you mean tools.list_orders?',
      'tools.search_notes does not exist. Did you mean tools.search?',
      'tools.imprt does not exist. Did you mean tools["import"]?',
      'tools.zzz does not exist. Available: tools.search, tools.send, tools.list_orders, tools.getUser, tools["get-users"], tools["import"].',
    ]);
  });

  test('functions that are never called share one note', async () => {
    const source = ['async def main(): pass\ndef other(): pass', 'async function main() {}\nfunction other() {}'];
    expect((await run(source)).notes).toEqual([
      'Note: main, other were defined but never called. Add `await main(...)`.',
    ]);
  });
});

describe('facts from a worker', () => {
  const frame = (kind, facts) => ({ kind, id: 1, target: 0, payload: Buffer.from(JSON.stringify(facts)) });
  const error = { type: 'E', message: '', frames: [] };
  const read = (chain, run = {}) =>
    readEnding(
      frame(Kind.fail, { kind: 'exception', chain }),
      { namespaces: [], mode: 'read-only', network: false, ...run },
      'python',
    );

  test.each([
    ['no error', []],
    ['too many errors', Array(5).fill(error)],
    ['a message that is not text', [{ ...error, message: {} }]],
    ['a frame without a line', [{ ...error, frames: [{ file: 'a', source: '', count: 1 }] }]],
    ['too many frames', [{ ...error, frames: Array(100_000).fill(0) }]],
    ['an unknown cause', [{ ...error, cause: { kind: 'constructor' } }]],
    ['groups nested too deeply', [[1, 2, 3].reduce((member) => ({ ...error, members: [member] }), error)]],
  ])('a failure with %s is refused', (_, chain) => expect(() => read(chain)).toThrow(/malformed at \$\.chain/));

  test.each(['Note: text', { kind: 'unawaited-calls', counts: [['a', -1]] }])('the note %j is refused', (note) =>
    expect(() => readNote(frame(Kind.note, note))).toThrow(/note is malformed/),
  );

  test('long text is cut', () => {
    const long = 'x'.repeat(1e6);
    expect(read([{ ...error, type: long, message: long }]).failure.message.length).toBeLessThan(9000);
  });

  test("a hint follows the run's policy, whatever the worker says", () => {
    const chain = [{ ...error, denied: true, cause: { kind: 'no-network' } }];
    expect(read(chain).failure.message).toMatch(/no network/);
    expect(read(chain, { network: true }).failure.message).toMatch(/sandbox \(read-only\) may have refused/);
    expect(read(chain, { mode: 'danger-full-access' }).failure.message).toBe('E');
  });
});
