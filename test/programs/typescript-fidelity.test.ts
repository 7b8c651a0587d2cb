import { monitorEventLoopDelay } from 'node:perf_hooks';
import { describe, expect, test } from 'vitest';
import { nodes, sharedRuntime } from '../support/backends.js';
import { folderWith } from '../support/system.js';

const ATTEMPT = 'const attempt = (work) => { try { return work() } catch (error) { return String(error) } };\n';
const NO_ASSIGNMENT = 'TypeError: Assignment to constant variable.';
const tooEarly = (name) => `ReferenceError: Cannot access '${name}' before initialization`;

const AS_NODE = [
  [
    'a destructuring that fails',
    'process.on("uncaughtException", (error) => console.log(error.message)); const rows = 1, f = () => {}, { a = 2, ...b } = { c: 3 }; var v = 4; var v, [w] = [a]\nconst [x, y = x] = [5]; console.log(f.name, b, v, w, y); const [z] = rows',
    'f { c: 3 } 4 2 5\nrows is not iterable',
  ],
  [
    'a destructuring with defaults that fails',
    'process.on("uncaughtException", (error) => console.log(error.message)); const rows = 1, { a = [rows], b = -rows } = {}; console.log(a, b); const [first = {}, second = rows] = rows',
    '[ 1 ] -1\nrows is not iterable',
  ],
  [
    'a rejection on the last line',
    'process.on("unhandledRejection", (why) => console.log(why)); Promise.reject(1)',
    '1',
  ],
  [
    'the names in a stack',
    'class Store { constructor() { throw new Error() } }\nconst all = { async open() { await 0; new Store() } }\nasync function main() { await all.open() }\nconsole.log(await main().catch((error) => error.stack.match(/at .* \\(/g).join("")))',
    'at new Store (at Object.open (at async main (',
  ],
  [
    'a printed promise',
    'console.log(Promise.resolve(1), [new Promise(() => {})])',
    'Promise { 1 } [ Promise { <pending> } ]',
  ],
  [
    'the codes for a missing module',
    'console.log(await import("absent").catch(({ code }) => code)); try { require("absent") } catch ({ code }) { console.log(code) }',
    'ERR_MODULE_NOT_FOUND\nMODULE_NOT_FOUND',
  ],
  ['a thenable on the last line', 'console.log(1); ({ then: () => console.log(2) })', '1'],
  [
    'a pipeline to standard output',
    'await require("stream/promises").pipeline(["a\\n"], require("stream").PassThrough(), process.stdout); void process.stdout.end("b")',
    'a\nb',
  ],
  [
    'import.meta',
    'console.log(import.meta.resolve("fs"), import.meta.resolve("./program.ts") === import.meta.url)',
    'node:fs true',
  ],
  ['a listener for the exit', 'void process.on("exit", (code) => { console.log(code); process.exit(code) })', '0'],
  [
    "util's own limits",
    'console.log(require("util").inspect([[[[1]]]]), require.resolve("fs"))',
    '[ [ [ [Array] ] ] ] fs',
  ],
  ['yield as an argument', 'function* g(): any { console.log(yield) }\nconst it = g(); it.next(); it.next(1)', '1'],
  ['type arguments that read as comparisons', 'const f = (x) => x; console.log(f<Map>(2))', '2'],
  [
    'types that end lines',
    'const f = async <\nT>(x?: T)\n: Promise<T> => x!\nlet a!: 1\nconst b = 1 + 1 as any * 3\nconst c = b as any\n;[c].map((d) => console.log(d))',
    '6',
  ],
  [
    'members with modifiers',
    'class B {}\nclass A extends B implements I { a = 1\nprivate ["b"]? = 2\ndeclare c: 1\nconstructor(readonly d = 3) { super() }\nm?(this: A): void\n}\nconsole.log(new A())',
    'A { d: 3, a: 1, b: 2 }',
  ],
  [
    'enums that merge and compute',
    'export enum E { A = 1 << 1, B, "c-d" = "x" }\nexport enum E { default = A | 4 }\nconsole.log(JSON.stringify(E))',
    '{"2":"A","3":"B","6":"default","A":2,"B":3,"c-d":"x","default":6}',
  ],
  [
    'a constant',
    'const a = 1, { b } = { b: 2 }; console.log(attempt(() => a++), attempt(() => ([b] = [])))',
    `${NO_ASSIGNMENT} ${NO_ASSIGNMENT}`,
  ],
  [
    'the dead zone',
    'console.log(attempt(() => typeof a), attempt(() => B), c); let a; class B {}; var c = 1',
    `${tooEarly('a')} ${tooEarly('B')} undefined`,
  ],
  [
    'a name of a global',
    'import { setTimeout } from "node:timers/promises"; const URL = "u"; console.log(await setTimeout(1, URL), typeof globalThis.URL, globalThis.setTimeout === setTimeout)',
    'u function false',
  ],
  [
    'a property of the same name',
    'const cache = (globalThis.cache ??= 1), other = 2; console.log(cache, "other" in globalThis, this)',
    '1 false undefined',
  ],
  [
    'names and source of functions',
    'const f = () => {}, { g = class {} } = {}; function h() {} console.log(f.name, g.name, String(h))',
    'f g function h() {}',
  ],
  [
    'a promise in a program that races',
    'const p = new Promise((r) => r()); console.log(p.constructor === Promise, Promise.race([p]).constructor === Promise, Promise.any.length)',
    'true true 1',
  ],
  [
    'the only listener',
    'process.removeAllListeners("unhandledRejection"); process.once("unhandledRejection", (why) => console.log(why, process.listenerCount("uncaughtException"))); void Promise.reject(1)',
    '1 0',
  ],
  [
    'a rejection that becomes an exception',
    'process.on("uncaughtException", (error, from) => console.log(error.message, from)); void Promise.reject(new Error("a"))',
    'a unhandledRejection',
  ],
  [
    'a throw that a listener takes',
    'process.on("uncaughtException", (error) => console.log(error)); setTimeout(() => console.log(2), 1); throw 1',
    '1\n2',
  ],
  [
    'work from beforeExit',
    'let n = 0; void process.on("beforeExit", () => { console.log(n); if (n++ < 1) setTimeout(() => {}, 1) })',
    '0\n1',
  ],
];

// Each is a series of programs in one environment, and what the last one returns.
const SERIES = [
  ['a constant stays one', ['const a = 1', `${ATTEMPT}return attempt(() => { a = 2 })`], NO_ASSIGNMENT],
  [
    'an import stays constant',
    ['import { sep } from "path"', `${ATTEMPT}return attempt(() => { sep = 2 })`],
    NO_ASSIGNMENT,
  ],
  [
    'older functions see new declarations',
    [
      'const a = 1; function b() { return 1 } function f() { return [a, b(), c] }',
      'let a = 2; function b() { return 3 } const c = 4; a++; return f()',
    ],
    [3, 3, 4],
  ],
  ['a function that becomes a variable', ['function b() {} const f = () => b', 'var b = 1', 'b = 2; return f()'], 2],
  [
    'a declaration that was not reached',
    ['const a = 1, URL = 2', 'throw 0; const a = 3, b = 4; const URL = 5', 'return [a, URL, typeof b]'],
    [1, 2, 'undefined'],
  ],
  [
    'a hidden global',
    [
      'const host = () => new URL("http://a").host',
      'const URL = "u", other = 1',
      'return [URL, other, host(), typeof globalThis.URL]',
    ],
    ['u', 1, 'a', 'function'],
  ],
  [
    'a variable that hides a global',
    [
      'let performance = 1; const read = () => performance',
      'performance++',
      'return [read(), typeof globalThis.performance]',
    ],
    [2, 'object'],
  ],
  [
    'a function that hides a global',
    ['function process() { return 1 } const f = () => process()', 'function process() { return 2 }', 'return f()'],
    2,
  ],
  [
    'a race of an earlier function',
    [
      'const nap = async () => { await new Promise((r) => setTimeout(r, 600_000)); throw new Error() }',
      'return await Promise.race([nap(), 1])',
    ],
    1,
  ],
];

const { run } = await sharedRuntime(nodes[0], { retainState: true });

describe.each(['fresh', 'retained'])('%s, as under Node', (mode) => {
  test.each(AS_NODE)('%s', async (_, code, text) => {
    const { logs, error } = await run(code.includes('attempt') ? ATTEMPT + code : code, {
      stateOwner: mode === 'fresh' ? undefined : {},
    });
    expect({ text: logs.join('\n'), error }).toEqual({ text });
  });
});

test.each(SERIES)('across runs: %s', async (_, programs, value) => {
  const options = { stateOwner: {}, timeoutMs: 20_000 };
  let result;
  for (const program of programs) result = await run(program, options);
  expect(result).toMatchObject({ value });
});

test("a finished run's listener does not hide a later failure", async () => {
  const stateOwner = {};
  await run('process.on("unhandledRejection", () => {})', { stateOwner });
  expect((await run('void Promise.reject(new Error("late"))', { stateOwner })).error.message).toMatch('late');
});

test('a listener for the exit hears of a failure, and cannot hide it', async () => {
  const result = await run(
    'process.on("exit", (code) => { console.log(code); process.exit(0) }); throw new Error("a")',
  );
  expect(result).toMatchObject({ logs: ['1'], error: { message: expect.stringMatching(/^Error: a/) } });
});

test('a package that offers only an ES module is imported', async () => {
  const cwd = folderWith({
    'node_modules/only/package.json': '{ "exports": { "import": "./main.mjs" } }',
    'node_modules/only/main.mjs': 'export const a = 1',
  });
  expect(await run('import { a } from "only"; return a', { cwd })).toMatchObject({ value: 1 });
});

describe('large programs', () => {
  const LINE = `a = (a << 1) % 7 as number; // ${'.'.repeat(100)}\n`;
  const long = (lines) => `let a: number = 1;\n${LINE.repeat(lines)}`;

  test.each([600, 24_000])('%i lines run', async (lines) => {
    expect(await run(`${long(lines)}return a`)).toMatchObject({ value: 1 });
  });

  test('a mistake in one has its line, and costs no state', async () => {
    const stateOwner = {};
    await run('const first = 1', { stateOwner });
    expect((await run(`${long(900)}a b`, { stateOwner })).error.message).toMatch(/SyntaxError.*line 902/s);
    expect(await run(`${long(900)}return first`, { stateOwner })).toMatchObject({ value: 1 });
  });

  test('one that a parser would never finish does not hold the host', async () => {
    const delay = monitorEventLoopDelay();
    delay.enable();
    const { error } = await run(`const f = ${'<T>(a = '.repeat(40)}1${')'.repeat(40)}`, { timeoutMs: 1500 });
    delay.disable();
    expect(error.kind).toBe('timeout');
    expect(delay.max / 1e6).toBeLessThan(1000);
  });
});
