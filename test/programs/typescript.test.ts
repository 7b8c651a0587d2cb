import { describe, expect, test } from 'vitest';
import { compileIfQuick } from '../../src/runtime/backends/typescript.js';
import { nodes, sharedRuntime } from '../support/backends.js';
import { expectToFail, expectToShow, runAsModel } from '../support/programs.js';
import { folderWith } from '../support/system.js';

const MAIN = 'async function main(): Promise<void> { await tools.send({ to: 1 }); console.log("done") }\n';
const SLEEP = 'const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));\n';

const RUNS = [
  ['a returned integer with too many digits for JSON', 'return 10n ** 100000n', /^10{1000}/],
  [
    'imports of every form',
    `import path, { join as j } from "node:path"; import * as os from "os"; import type { Stats } from "fs"; import { PathLike } from "fs"; import "node:url"
const { readFile } = await import("node:fs/promises"); const p: PathLike = j("a", "b")
console.log(path.basename(p), typeof os.tmpdir, typeof readFile)`,
    'b function function',
  ],
  ['an import after its use', 'console.log(sep)\nimport { sep } from "node:path"', '/'],
  [
    'require',
    'const path = require("path"); import fs = require("fs"); console.log(path.sep, typeof fs.stat)',
    '/ function',
  ],
  [
    'enums, generics and parameter properties',
    'enum E { A, B = "b" }\nconst enum F { C = 5 }\nabstract class S<T> { constructor(public v: T) {} }\nclass U extends S<number> {}\ninterface I { a: 1 }\nconst id = <T,>(x: T) => x\nconsole.log(E.A, E.B, F.C, new U(id<number>(2)).v!, ({ a: 1 } satisfies I).a)',
    '0 b 5 2 1',
  ],
  [
    'export default of a function',
    'export default async () => { await tools.send({ to: 1 }); return "done" }',
    'done',
    [1],
  ],
  ['export default of a named function', `export default ${MAIN}`, 'done', [1]],
  ['export default of a function that is also called', `export default ${MAIN}await main()`, 'done', [1]],
  ['export default by name', `${MAIN}export default main;`, 'done', [1]],
  ['export default by name, also called', `${MAIN}main(); export default main`, 'done', [1]],
  [
    'other exports',
    'export const a = 1; export function f() { return a }; export { f as g }; export type T = 1; console.log(f())',
    '1',
  ],
  ['a bare function', 'async () => { await tools.send({ to: 1 }); return "done" }', 'done', [1]],
  ['module.exports', 'module.exports = async () => "done"', 'done'],
  ['a CommonJS main guard', `${MAIN}if (require.main === module) main()`, 'done', [1]],
  ['an ES main guard', `${MAIN}if (import.meta.url === \`file://\${process.argv[1]}\`) main()`, 'done', [1]],
  ['main without await', `${MAIN}main().catch(console.error);`, 'done', [1]],
  [
    'forEach with async work',
    `${SLEEP}[1, 2].forEach(async (to) => { await sleep(to); await tools.send({ to }) }); return "done"`,
    'done',
    [1, 2],
  ],
  [
    'a pool that races inside main',
    `async function main() {
  const pool = new Set()
  for (const to of [1, 2, 3]) { const p = tools.send({ to }).then(() => pool.delete(p)); pool.add(p); if (pool.size > 1) await Promise.race(pool) }
  await Promise.all(pool); console.log("done")
}
main(); void 0`,
    'done',
    [1, 2, 3],
  ],
  [
    'a timeout that lost its race',
    `${SLEEP}console.log((await Promise.race([tools.search({ query: "a" }), sleep(600_000)])).name)`,
    'a',
  ],
  ['an interval at a return', 'setInterval(() => {}, 10); return "done"', 'done'],
  [
    'a failed call that is awaited late',
    `${SLEEP}const early = tools.send({ to: -1 }); await tools.search({ query: "a" }); await sleep(1); try { await early } catch (error) { console.log(error.message) }`,
    'no such address',
  ],
  [
    'a tool handed to map',
    'inspect(await Promise.all([{ query: "a" }, { query: "b" }].map(tools.search)))',
    "[ { name: 'a' }, { name: 'b' } ]",
  ],
  [
    'a test for a tool',
    'console.log(typeof tools.absent, "search" in tools, Object.keys(tools).join(), tools.absent?.())',
    'undefined true search,send undefined',
  ],
  ['a shadowed name', 'const tools = ["a"], process = (x: string) => x; console.log(tools.map(process).join())', 'a'],
  ['a Markdown fence', '```ts\nconsole.log(1)\n```', '1'],
  ['a hashbang, a byte-order mark and CRLF', '\uFEFF#!/usr/bin/env node\r\nconsole.log(`a\r\nb`.length)\r\n', '3'],
  ['process.exit(0)', 'console.log("a"); try { process.exit(0) } catch {} console.log("b")', 'a'],
  [
    'imports of the SDK',
    'import { tools } from "./sdk"; import all, { search } from "tools"; console.log((await search({ query: "a" })).name, all === tools)',
    'a true',
  ],
  [
    'the whole console',
    'console.group("g"); console.warn("%s=%d", "a", 1); console.groupEnd(); console.table([1]); console.log({ a: { b: { c: { d: 1 } } } })',
    /^g\n {2}a=1\n.*\(index\).*d: 1/s,
  ],
  [
    'a last expression in parentheses, before a comment',
    '({ a: (await tools.search({ query: "x" })).name }) // shown',
    "{ a: 'x' }",
  ],
  ['a main that is never called', MAIN, /main was defined but never called\. Add `await main/],
  [
    'an arrow that is never called',
    'const run = async () => { await tools.send({ to: 1 }) };',
    /run was defined but never called/,
  ],
  [
    'other work beside a race',
    `${SLEEP}sleep(30).then(() => tools.send({ to: 1 })); await Promise.race([tools.search({ query: "a" }), sleep(60)]); console.log("end")`,
    'end',
    [1],
  ],
  [
    'a pool that is not awaited to its end',
    `${SLEEP}const pool = [1, 20, 60].map((to) => sleep(to).then(() => tools.send({ to }))); await Promise.race(pool); await Promise.race(pool.slice(1)); console.log("end")`,
    'end',
    [1, 20, 60],
  ],
  [
    'a default export that calls itself',
    'export default async function main(n = 0) { console.log(n); if (n < 1) await main(n + 1) }',
    '0\n1',
  ],
  [
    'a cast that ends its line',
    'class A { return<T>(x: T) { return <any>\n x } }\nconsole.log(new A().return<number>(5))',
    '5',
  ],
  [
    'a type between statements with no semicolon',
    'const rows = [1]\ninterface T { a: 1 }\n(() => console.log(1))()\nconst b = rows as number[]\ntype U = 1;\n[2].forEach((n) => console.log(n))',
    '1\n2',
  ],
  ['a namespace of types', 'namespace N { export type F = () => void }\nconst f: N.F = () => console.log(1); f()', '1'],
  ['a value beside a note', 'function main() {}\nreturn 42', /never called.*\n42$/],
  ['a listener of beforeExit that starts nothing', 'void process.on("beforeExit", () => console.log("once"))', 'once'],
  [
    'a handler of rejections',
    'process.on("unhandledRejection", (reason) => console.log(reason)); void Promise.reject("seen")',
    'seen',
  ],
  [
    'names that the worker uses too',
    'class Map {}; const Buffer = [], JSON = 1; console.log((await tools.search({ query: "a" })).name)',
    'a',
  ],
  [
    'a pool in a set that is not awaited to its end',
    `${SLEEP}const pool = new Set([1, 40].map((to) => sleep(to).then(() => tools.send({ to })))); await Promise.race(pool); console.log("end")`,
    'end',
    [1, 40],
  ],
];

const FAILS = [
  ['another exit code', 'console.log("a"); process.exit(3)', /\(exception\).*exited with code 3.*a$/s],
  ['process.exitCode', 'process.exitCode = 2;', /exited with code 2/],
  [
    'a rejection in work that is not awaited',
    '[1, -1].forEach(async (to) => {\n  await tools.send({ to })\n}); return 1',
    /no such address.*line 2/s,
  ],
  ['a throw in a timer', 'setTimeout(() => { throw new Error("late") }, 1);', /Error: late/],
  [
    'a failed call that nothing can come to',
    'await new Promise(async (resolve) => resolve(await tools.send({ to: -1 })))',
    /no such address/,
  ],
  ['an integer of too many digits', 'await tools.send({ to: 10n ** 100000n })', /was not sent.*100000 digits/],
  ['a thrown string', 'throw "text"', /Uncaught 'text'/],
  ['a misspelt tool', 'await tools.serach({})', /tools\.serach does not exist\. Did you mean tools\.search\?/],
  ['a misspelt tool that was saved', 'const { serach } = tools; await serach({})', /Did you mean tools\.search\?/],
  ['a positional argument', 'await tools.search("x")', /must be an object.*search\(/s],
  ['two arguments', 'await tools.search("x", 1)', /one object of arguments.*search\(/s],
  ['a misspelt and a missing argument', 'await tools.search({ qeury: "x" })', /\$\.query.*qeury.*search\(/s],
  ['a tool without its namespace', 'await search({})', /await tools\.search/],
  ['parsing twice', 'JSON.parse(await tools.search({ query: "x" }))', /parsed already/],
  ['a missing await', 'tools.search({ query: "x" }).name.trim()', /Await it/],
  ['await in a plain function', '\n[1].map((to) => await tools.send({ to }))', /line 2.*Declare the function `async`/s],
  ['a module that was not imported', 'path.join("a")', /import path from "node:path"/],
  ['a namespace with values', 'namespace N { export const a = 1 }\nconsole.log(N.a)', /Use an object/],
  ['an export that does not exist', '\nimport { nope } from "node:path"; nope()', /no export named nope.*line 2/s],
  ['an absent package', 'import _ from "lodash-absent"; _.sum([])', /nothing can be installed.*Node's own modules/],
  ['fetch', 'await fetch("http://127.0.0.1:1234")', /no network/],
  ['a process', 'require("child_process").execSync("true")', /cannot start processes/],
  ['a file outside', 'require("fs").writeFileSync("/tmp/polyp-outside", "")', /scratch files/],
  [
    'a program that no parser has the stack for',
    `const f = ${'['.repeat(20_000)}${']'.repeat(20_000)}`,
    /too deeply nested to parse/,
  ],
];

describe.each(nodes)('$name', async (backend) => {
  const { runtime, run } = await sharedRuntime(backend);
  const retained = await sharedRuntime(backend, { retainState: true });

  describe.each(
    [
      ['fresh', runtime],
      ['retained', retained.runtime],
    ].slice(0, backend === nodes[0] ? 2 : 1),
  )('%s', (kind, subject) => {
    const cases = kind === 'fresh' ? RUNS : RUNS.filter(([name]) => name !== 'an arrow that is never called');
    test.each(cases)('%s', (_, code, text, ...[sent]) =>
      expectToShow(subject, code, text, Array.isArray(sent) ? sent : []),
    );
    test.each(FAILS)('%s fails with the fix', (_, code, pattern) => expectToFail(subject, code, pattern));
  });

  test("a stack has the program's frames alone, with their source", async () => {
    const code =
      '```ts\ninterface To {\n  to: number\n}\nconst deliver = async (to: To) => await tools.send(to);\nawait deliver({ to: 1 });\nawait deliver({ to: -1 });\n```';
    expect(
      (await runAsModel(runtime, code)).text,
    ).toBe(`Error: code run failed (exception): ToolCallError: no such address
  at <program>, line 5, in deliver
    const deliver = async (to: To) => await tools.send(to);
  at <program>, line 7
    await deliver({ to: -1 });
send returned: { id: number; title: string }[]
Calls with effects:
- Completed (do not repeat), 1: send({"to":1})
- Failed, 1: send({"to":-1})`);
  });

  test('a listener for the exit runs, and can fail the run', async () => {
    const result = await run('process.on("exit", () => { console.log("bye"); process.exit(2) }); return 1');
    expect(result).toMatchObject({ logs: ['bye'], error: { kind: 'exception' } });
  });

  test('nothing that a failed run left behind holds up the next', async () => {
    const options = { stateOwner: {}, timeoutMs: 20_000, tools: { hang: () => new Promise(() => {}) } };
    const leave =
      'const call = tools.hang(); (function again() { setImmediate(again) })(); require("timers/promises").setTimeout(600_000, 0, {}); enum E { a }; throw 0';
    await retained.run(leave, options);
    const next = 'enum E { b }; console.log(await call.catch((error) => error.name), Object.values(E).join())';
    expect(await retained.run(next, options)).toEqual(expect.objectContaining({ logs: ['AbortError b,0'] }));
    expect((await retained.run('1', options)).error).toBeUndefined();
  });

  test('modules of the workspace can be imported', async () => {
    const cwd = folderWith({ 'a.cjs': 'exports.a = 1', 'b.mjs': 'export default await 2', 'c.json': '{"c": 3}' });
    const source =
      'import { a } from "./a.cjs"; import b from "./b.mjs"; import c from "./c.json" with { type: "json" }; return [a, b, c.c]';
    expect(await run(source, { cwd })).toMatchObject({ value: [1, 2, 3] });
  });

  test('every kind of declaration is retained, and may be made again as another kind', async () => {
    const stateOwner = {};
    const programs = [
      'let a; var b = 1, [c, { d = 4, ...e }] = [3, { z: 5 }]\nif (b) var f = 6; else var f = 0\nfor (var g of [7]); enum H { x = 8 }\nfunction process() { return 9 }\nsetInterval(() => {}, 10); throw 0',
      'var f; class a { static v = 2 }\nconst b = a.v\n;[b].length',
      'return [b, c, d, e.z, f, g, H.x, process(), process.name]',
    ];
    const results = [];
    for (const program of programs) results.push(await retained.run(program, { stateOwner }));
    expect(results[1].logs).toEqual(['1']);
    expect(results[2].value).toEqual([2, 3, 4, 5, 6, 7, 8, 9, 'process']);
  });
});

test.each([0, 1000])(
  'the host gives up on a program that a parser backtracks in for ever, with %i more lines',
  async (lines) => {
    // A new turn of the event loop has a new allowance of time.
    await new Promise(setImmediate);
    const source = `${'<T>(a = '.repeat(30)}1${')'.repeat(30)}${'\n// filler'.repeat(lines)}`;
    expect(compileIfQuick(source, { name: 'program', keep: false, bindings: [] })).toBeUndefined();
  },
);
