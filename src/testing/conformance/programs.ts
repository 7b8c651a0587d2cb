import assert from 'node:assert/strict';
import { ToolImage } from '../../core/binding-values.js';
import { type Case, fails, prints, returns, succeeds } from './kit.js';

/** A PNG of 3 by 2 pixels. */
export const SMALL_PNG =
  'iVBORw0KGgoAAAANSUhEUgAAAAMAAAACCAIAAAASFvFNAAAAEElEQVR4nGP4z8AAQQxwFgBB0gX7h/C5SAAAAABJRU5ErkJggg==';
const picture = (): ToolImage => new ToolImage({ mimeType: 'image/png', data: SMALL_PNG });
const ODD_NAMES = ['my-tool', '__proto__', 'constructor', 'then', '__class__', 'items', 'get', '', 'é 1'];

export const programCases: Case[] = [
  returns(
    'top-level await and return work',
    ['return await tools.echo({"a": 1})', 'return await tools.echo({ a: 1 })'],
    { a: 1 },
  ),
  returns('a call without arguments sends an empty object', 'return await tools.echo()', {}),
  returns('a program that returns nothing has no value', ['x = 1', 'const x = 1'], undefined),
  returns(
    'any string is a function name',
    [
      `return [await tools[name]() for name in ${JSON.stringify(ODD_NAMES)}]`,
      `return Promise.all(${JSON.stringify(ODD_NAMES)}.map((name) => tools[name]()))`,
    ],
    ODD_NAMES,
    { tools: Object.fromEntries(ODD_NAMES.map((name) => [name, () => name])) },
  ),
  returns('a namespace may have the name of a built-in', 'return [await list.f(), await Buffer.f()]', [1, 1], {
    bindings: ['list', 'Buffer'].map((global) => ({ global, functions: { f: () => 1 } })),
  }),
  returns(
    'a rejected call raises the error class, with the name of its function',
    [
      'try:\n    await tools.fail()\nexcept ToolCallError as error:\n    return [error.toolName, str(error)]',
      'try { await tools.fail() } catch (error) { if (error instanceof ToolCallError) return [error.toolName, error.message] }',
    ],
    ['fail', 'it broke'],
  ),
  {
    name: 'each result arrives when it is ready',
    async check({ run }) {
      let release = (): void => {};
      const gate = new Promise<void>((resolve) => {
        release = resolve;
      });
      const tools = { slow: () => gate.then(() => 'slow'), fast: () => 'fast', release: () => release() };
      const source = [
        'import asyncio\nslow = asyncio.create_task(tools.slow())\nfirst = await tools.fast()\nawait tools.release()\nreturn [first, await slow]',
        'const slow = tools.slow(); const first = await tools.fast(); await tools.release(); return [first, await slow]',
      ] as const;
      assert.deepEqual(succeeds(await run(source, { tools })).value, ['fast', 'slow']);
    },
  },
  prints(
    'printing, inspect and descriptor 1 keep their order',
    [
      'import os, sys\nprint("a")\nos.write(1, b"b\\n")\ninspect("c")\nprint("d", file=sys.stderr)\nprint("e", end="")',
      'console.log("a"); require("node:fs").writeSync(1, "b\\n"); inspect("c"); console.error("d"); process.stdout.write("e")',
    ],
    ['a', 'b', 'c', 'd', 'e'],
  ),
  prints(
    'raw bytes on descriptor 2 are output, and cannot disturb the protocol',
    [
      'import os\nos.write(2, b"\\x05\\0\\0\\0\\x14 raw\\n")\nawait tools.echo()',
      'require("node:fs").writeSync(2, "\\x05\\0\\0\\0\\x14 raw\\n"); await tools.echo(); return',
    ],
    ['\x05\0\0\0\x14 raw'],
    { tools: { echo: () => null } },
  ),
  returns(
    'standard input is empty',
    ['import sys\nreturn sys.stdin.read()', 'return require("node:fs").readFileSync(0, "utf8")'],
    '',
  ),
  prints('the last expression is shown if nothing else was', '1 + 2', ['3']),
  prints(
    'the last expression is not shown after other output',
    ['print("a")\n1 + 2', 'console.log("a"); 1 + 2'],
    ['a'],
  ),
  {
    name: 'inspect shows a value whole',
    async check({ run }) {
      const source = [
        'inspect({"a": {"b": {"c": {"d": list(range(500))}}}, "s": "x" * 20000})',
        'inspect({ a: { b: { c: { d: Array.from({ length: 500 }, (_, i) => i) } } }, s: "x".repeat(20000) })',
      ] as const;
      const text = succeeds(await run(source)).logs.join('\n');
      assert.match(text, /\b499\b/);
      assert.match(text, /x{20000}/);
    },
  },
  {
    name: 'images are readable, and are shown in order, also before a failure',
    async check({ run }) {
      const source = [
        'r = await tools.shot()\ni = r["list"][0]\nprint(i.width, i.height, open(i.path, "rb").read(4)[1:].decode(), isinstance(i, Image) + 0)\ninspect(r)\nprint("after")\nraise ValueError',
        'const r = await tools.shot(); const i = r.list[0]; console.log(i.width, i.height, require("fs").readFileSync(i.path).toString("latin1", 1, 4), +(i instanceof Image)); inspect(r); console.log("after"); throw new Error("no")',
      ] as const;
      const { output, logs } = fails(
        await run(source, { tools: { shot: () => ({ list: [picture()] }) } }),
        'exception',
      );
      assert.deepEqual(
        output.map((part) => part.type),
        ['text', 'image', 'text'],
      );
      assert.deepEqual(output[1], { type: 'image', mimeType: 'image/png', data: SMALL_PNG });
      assert.deepEqual([logs[0], logs.at(-1)], ['3 2 PNG 1', 'after']);
    },
  },
  {
    name: 'a run sees no variable, patched module, file or random sequence of an earlier one',
    async check({ run }) {
      const source = [
        'import json, os, random\nseen = ["mark" in globals(), hasattr(json, "mark"), os.listdir(".")]\nmark = json.mark = open("left", "w").write("x")\nreturn [seen, random.random()]',
        'const fs = require("fs"); const seen = ["mark" in globalThis, "mark" in JSON, fs.readdirSync(".")]; globalThis.mark = JSON.mark = 1; fs.writeFileSync("left", "x"); return [seen, Math.random()]',
      ] as const;
      const values = [await run(source), await run(source), await run(source)].map(
        (result) => succeeds(result).value as [unknown, number],
      );
      for (const [seen] of values) assert.deepEqual(seen, [false, false, []]);
      assert.equal(new Set(values.map(([, random]) => random)).size, 3);
    },
  },
];
