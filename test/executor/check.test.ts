import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { languages, sharedRuntime } from '../support/backends.js';
import { harness, tool } from '../support/executor.js';

const REFUSED = 'These lines are certain to fail, so none of the program ran.';
const PAY = ['await tools.pay(cents=5)', 'await tools.pay({ cents: 5 });'];

function shop(runtime, options) {
  const paid = [];
  const cents = { type: 'integer' };
  const parameters = {
    type: 'object',
    properties: { cents, note: { type: 'string' }, tags: { type: 'array' } },
    required: ['cents'],
  };
  const tools = [
    tool('pay', (args) => paid.push(args.cents), { parameters }),
    tool('strict', () => 1, { parameters: z.object({ id: z.string() }) }),
    tool('closed', () => 1, { parameters: z.strictObject({ id: z.string().optional() }) }),
    tool('coerce', () => 1, { parameters: z.object({ n: z.coerce.number() }) }),
    tool('receipt', () => 1, { parameters: z.object({ of: z.number().refine((n) => paid.includes(n)) }) }),
    tool('either', () => 1, {
      parameters: { anyOf: ['a', 'b'].map((kind) => ({ properties: { kind: { const: kind } }, required: [kind] })) },
    }),
    tool('list', () => ({ items: [] })),
  ];
  return { paid, ...harness(runtime, tools, options) };
}

describe.each(languages)('$name', async (backend) => {
  const { runtime } = await sharedRuntime(backend);
  const { runtime: retaining } = await sharedRuntime(backend, { retainState: true });
  const side = runtime.language === 'python' ? 0 : 1;
  const afterPaying = (sources) => `${PAY[side]}\n${sources[side]}`;

  test.each([
    ['an unknown tool', ['await tools.paay()', 'await tools.paay()'], 'Did you mean tools.pay?'],
    ['an unknown name', ['print(totl)', 'console.log(totl)'], /totl'? is not defined/],
    ['a missing import', ['os.getcwd()', 'os.tmpdir()'], 'Hint: Add `import os'],
    ['a missing argument', ['await tools.pay(note=str(1))', 'await tools.pay({ note: String(1) })'], /cents.*required/],
    [
      'a misspelt argument',
      ['await tools.pay(cents=1, notes=str(1))', 'await tools.pay({ cents: 1, notes: String(1) })'],
      '"note"?',
    ],
    [
      'an unknown argument',
      ['await tools.strict({"id": "", "x": 1})', 'await tools.strict({ id: "", x: 1 })'],
      'no such field',
    ],
    [
      'a wrong type',
      ['await asyncio.gather(tools.pay(cents="5"))', 'await Promise.all([tools.pay({ cents: "5" })])'],
      'Usage: ',
    ],
    [
      'a fault in main',
      ['async def main():\n await tools.pay()\nawait main()', 'async function main() {\nawait tools.pay() }\nmain()'],
      'Line 3: await',
    ],
    [
      'a fault in a sure loop',
      ['for n in [1]: await tools.pay()', 'for (const n of [1]) await tools.pay()'],
      'Line 2: for',
    ],
    [
      'an unknown key of a strict object',
      ['await tools.closed(idd=str(1))', 'await tools.closed({ idd: String(1) })'],
      'idd',
    ],
    [
      'a fault in a loop over data',
      [
        'for row in await tools.list(): await tools.paay()',
        'for (const row of (await tools.list()).items) await tools.paay()',
      ],
      'Did you mean tools.pay?',
    ],
    ['a fault in a while loop', ['while len("a"): nope', 'while ("a".length) nope'], 'Line 2: while'],
    [
      'a fault after an inner loop that breaks',
      ['for a in "x":\n for b in a: break\n nope', 'for (const a of "x") {\nfor (const b of a) break\nnope }'],
      'Line 4: nope',
    ],
    [
      'a fault in calls that are awaited later',
      [
        'calls = [tools.pay(cents="5") for _ in "ab"]\ncalls.append(tools.pay())\nawait asyncio.gather(*calls)',
        'const calls = [..."ab"].map(() => tools.pay({ cents: "5" }))\ncalls.push(tools.pay())\nawait Promise.all(calls)',
      ],
      /Line 2: .*Line 3: /s,
    ],
    [
      'a fault in a callback',
      [
        'async def one(_): await tools.pay()\nawait asyncio.gather(*map(one, "ab"))',
        'async function one() { await tools.pay() }\nawait Promise.all(Array.from("ab", one))',
      ],
      'Line 2: async',
    ],
    [
      'a fault in a generator that a loop exhausts',
      ['def f(): yield 1; nope\nfor _ in f(): pass', 'function* f() { yield 1; nope }\nfor (const _ of f());'],
      'nope',
    ],
    ['a fault in a sort key', ['sorted("ab", key=lambda c: nope)', '[..."ab"].sort(() => nope)'], 'nope'],
    [
      'a fault that no handler catches',
      ['try: await tools.paay()\nexcept ToolCallError: pass', 'try { await tools.paay() } finally {}'],
      'Line 2: try',
    ],
    [
      'a fault inside a wrapper that hides none',
      [
        'import asyncio\nlimit = asyncio.Semaphore(2)\nasync with limit: await tools.pay()',
        '\n\nawait tools.pay().then((paid) => paid?.id)',
      ],
      'Line 4: ',
    ],
    ['a fault in a raw call', ['await tools.pay.raw()', 'await tools.pay.raw()'], /cents.*required/],
    ['two faults', ['await tools.nope()\nnope', 'await tools.nope()\nnope'], /Line 2: .*Line 3: /s],
  ])('%s costs no effect', async (_, sources, expected) => {
    const { run, paid } = shop(runtime);
    const { text } = await run(afterPaying(sources));
    expect(text).toContain(REFUSED);
    expect(text).toMatch(expected);
    expect(paid).toEqual([]);
  });

  test.each([
    ['a try', ['try: await tools.nope(x)\nexcept Exception: pass', 'try { await tools.nope(x) } catch {}']],
    [
      'a branch',
      ['if len(""): nope\n1 or nope\n1 if 1 else nope', 'if ("".length) nope; 1 || nope; 1 ? 1 : nope; typeof nope'],
    ],
    [
      'a loop that cannot turn',
      [
        'for _ in []: nope\n[nope for _ in range(0)]\nwhile False: nope',
        'for (const _ of []) nope; [].map(() => nope); while (false) nope; for (let i = 0; i < 0; i++) nope',
      ],
    ],
    [
      'a list that only a branch fills',
      [
        'bad = []\nif len(""): bad.append(1)\nfor _ in bad: nope',
        'const bad = []; if ("".length) bad.push(1); for (const _ of bad) nope; bad.map(() => nope)',
      ],
    ],
    [
      'a view of an empty collection',
      [
        'seen = {}\nlen(seen)\nfor _ in enumerate(seen.items()): nope',
        'const seen = {}, list = []; for (const _ of Object.keys(seen)) nope; for (let i = 0; i < list.length; i++) nope',
      ],
    ],
    [
      "a function of its own with a library's name",
      [
        'def filter(f, _): pass\ndef raw(): pass\nfilter(lambda: nope, "a"), raw()',
        'const own = { map() {} }; own.map(() => nope)',
      ],
    ],
    ['a filter', ['[nope for c in "a" if not c]', 'for (const c of "a") { if (c) continue; nope }']],
    [
      'a test for a tool',
      [
        'while hasattr(tools, "nope"): await tools.nope()',
        'while ("nope" in tools) await tools.nope(); while (tools.nope) await tools.nope(); tools.nope?.()',
      ],
    ],
    [
      'a handler of the fault',
      [
        'try: await tools.pay()\nexcept ToolCallError: pass\ntry: tools.nope\nexcept (OSError, AttributeError): pass',
        'await Promise.allSettled([1].map(async () => nope)); await tools.pay().then(() => {}, () => {})',
      ],
    ],
    [
      'an error that skips the line',
      ['try:\n int("x")\n nope\nexcept ValueError: pass', 'out: for (const a of "x") { for (;;) break out; nope }'],
    ],
    [
      'calls that are awaited under a guard',
      [
        'calls = [tools.pay()]\nawait asyncio.gather(*calls, return_exceptions=True)',
        'const calls = [1].map(() => tools.pay()); await Promise.allSettled(calls)',
      ],
    ],
    [
      'a lazy sequence',
      ['unused = (nope for _ in "a")', 'const later = { map() {} }; setTimeout(later.map, 0, () => nope)'],
    ],
    ['a function never called', ['def f(): nope\ng = lambda: nope', 'function f() { nope }\nconst g = () => nope']],
    ['a replaced function', ['def f(): nope\nf = int\nf()', 'function f() { nope }\nf = Number; f()']],
    ['a generator', ['def f(): yield nope\nf()', 'function* f() { yield nope }\nf()']],
    [
      'a generator that is left early',
      ['def f(): yield 1; nope\nfor _ in f(): break', 'function* f() { yield 1; nope }\nfor (const _ of f()) break'],
    ],
    ['an early return', ['if len("a"): return\nnope', 'if ("a".length) return\nnope']],
    ['a break', ['for n in [1]:\n if n: break\n nope', 'for (const n of [1]) { if (n) break; nope }']],
    ['an exit', ['import sys\ndef end(): sys.exit()\nend()\nnope', 'end(); nope\nfunction end() { process.exit() }']],
    [
      'a caught rejection',
      [
        'await asyncio.gather(tools.pay(), return_exceptions=True)',
        'await tools.pay().catch(() => {}); await Promise.allSettled([tools.pay()])',
      ],
    ],
    [
      'a swallowed error',
      [
        'import contextlib\nwith contextlib.suppress(Exception): nope',
        'const f = () => g(), g = async () => nope; await f().catch(() => {})',
      ],
    ],
    ['a global made on the way', ['globals()["made"] = 1\nmade', 'globalThis.made = 1; made']],
    ['a namespace of its own', ['def f(tools): return tools.upper()\nf("a")', '((tools) => tools.trim())("a")']],
    ['spread arguments', ['await tools.strict(**{"id": ""})', 'await tools.strict({ id: 1, ...{ id: "" } })']],
    [
      'mended arguments',
      ['await tools.pay(cents=1, note=None, tags="[]")', 'await tools.pay({ cents: 1, note: null, tags: "[]" })'],
    ],
    ['a coerced argument', ['await tools.coerce(n="1")', 'await tools.coerce({ n: "1" })']],
    ['a refinement that holds later', ['await tools.receipt(of=5)', 'await tools.receipt({ of: 5 })']],
    [
      'a computed tag',
      ['await tools.either(kind="B".lower(), b=1)', 'await tools.either({ kind: "B".toLowerCase(), b: 1 })'],
    ],
  ])('%s is no cause to refuse', async (_, sources) => {
    const { error } = await shop(runtime).run(afterPaying(sources));
    expect(error).toBeUndefined();
  });

  test.runIf(side === 0)('a method that is called on its class is read', async () => {
    const { text } = await shop(runtime).run(`class A:\n @staticmethod\n def f(): nope\n${PAY[0]}\nA.f()`);
    expect(text).toContain(`${REFUSED}\nLine 3: def f(): nope`);
  });

  test('check: false lets the program run until it fails', async () => {
    const { run, paid } = shop(runtime, { config: { check: false } });
    expect([(await run(afterPaying(['nope', 'nope']))).isError, paid]).toEqual([true, [5]]);
  });

  test('retained names are known, and a refused program changes none', async () => {
    const { run, paid } = shop(retaining);
    const agent = {};
    await run(
      ['kept = 7\ndef make():\n global late\n late = 1', 'let kept = 7; function make() { globalThis.late = 1 }'],
      { agent },
    );
    expect((await run(afterPaying(['kept = 8\nnope', 'let kept = 8; nope']), { agent })).text).toMatch(
      /none of the program ran.*were kept/s,
    );
    expect([
      (await run(afterPaying(['make()\nreturn kept + late', 'make(); return kept + late']), { agent })).text,
      paid,
    ]).toEqual(['8', [5]]);
  });

  test("the error class is known in each of an agent's runs", async () => {
    const { run } = shop(runtime);
    const source = afterPaying(['return isinstance(1, ToolCallError)', 'return {} instanceof ToolCallError']);
    for (let count = 0; count < 3; count++) expect((await run(source, { agent: 'ada' })).run.value).toBe(false);
  });

  test('a missing await is pointed to its line', async () => {
    const { text } = await shop(runtime).run(['\nprint(tools.list())', '\nconsole.log(tools.list())']);
    expect(text).toMatch([/Add `await` on line 2\.$/, /line 2 showed a Promise/][side]);
  });

  test.runIf(side === 0).each(['for x in r.items: pass', 'len(r.items)', 'r.items[0]'])(
    '%s gets a hint',
    async (line) => {
      expect((await shop(runtime).run(`r = await tools.list()\n${line}`)).text).toContain('write value["items"]');
    },
  );
});
