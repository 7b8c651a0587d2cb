import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { languages, sharedRuntime } from '../support/backends.js';
import { harness, tool } from '../support/executor.js';

const REFUSED = 'The program is certain to fail, so none of it ran.';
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
      'an empty loop',
      [
        'for _ in (await tools.list())["items"]: await tools.nope()',
        'for (const _ of (await tools.list()).items) await tools.nope()',
      ],
    ],
    ['a function never called', ['def f(): nope\ng = lambda: nope', 'function f() { nope }\nconst g = () => nope']],
    ['a replaced function', ['def f(): nope\nf = int\nf()', 'function f() { nope }\nf = Number; f()']],
    ['a generator', ['def f(): yield nope\nf()', 'function* f() { yield nope }\nf()']],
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
      /none of it ran.*were kept/s,
    );
    expect([
      (await run(afterPaying(['make()\nreturn kept + late', 'make(); return kept + late']), { agent })).text,
      paid,
    ]).toEqual(['8', [5]]);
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
