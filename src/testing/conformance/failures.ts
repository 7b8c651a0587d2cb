import assert from 'node:assert/strict';
import { type Case, fails, SPIN_AFTER_START, succeeds } from './kit.js';

export const failureCases: Case[] = [
  {
    name: 'an exception keeps the output, and names its line',
    async check({ run }) {
      const source = [
        'print("before")\n\nraise ValueError("bad thing")',
        'console.log("before");\ntype T = 1;\nthrow new RangeError("bad thing");',
      ] as const;
      const { logs, error } = fails(await run(source), 'exception', /Error: bad thing/);
      assert.deepEqual(logs, ['before']);
      assert.match(error?.message ?? '', /line 3\b/);
    },
  },
  {
    name: 'a program that does not parse is an exception',
    check: async ({ run }) =>
      void fails(await run('\nx = = 1'), 'exception', /line 2\b.*SyntaxError|SyntaxError.*line 2\b/s),
  },
  {
    name: 'a program cannot catch or outlast a timeout',
    async check({ run }) {
      fails(await run(SPIN_AFTER_START, { tools: { started: () => null }, timeoutMs: 700 }), 'timeout');
      assert.equal(succeeds(await run('return 1')).value, 1);
    },
  },
  {
    name: 'a program cannot catch or outlast an abort, and keeps its output',
    async check({ run }) {
      const caller = new AbortController();
      const result = await run(SPIN_AFTER_START, {
        tools: { started: () => void setImmediate(() => caller.abort()) },
        signal: caller.signal,
      });
      assert.deepEqual(fails(result, 'abort').logs, ['before']);
    },
  },
  {
    name: 'no binding is called after a stop',
    async check({ run }) {
      const caller = new AbortController();
      let calls = 0;
      const stop = (): void => {
        calls++;
        caller.abort();
      };
      const source = [
        'import asyncio\nawait asyncio.gather(*[tools.stop() for _ in range(50)])',
        'await Promise.all(Array.from({ length: 50 }, () => tools.stop()))',
      ] as const;
      fails(await run(source, { tools: { stop }, signal: caller.signal }), 'abort');
      fails(await run(source, { tools: { stop }, signal: caller.signal }), 'abort');
      assert.equal(calls, 1);
    },
  },
  {
    name: 'a worker that dies is worker-exit',
    async check({ run }) {
      const result = await run([
        'import os\nprint("before")\nos._exit(7)',
        'console.log("before"); process.reallyExit(7)',
      ]);
      assert.deepEqual(fails(result, 'worker-exit').logs, ['before']);
    },
  },
  {
    name: 'output and value share one limit',
    options: { maxOutputBytes: 1000 },
    async check({ run }) {
      const { logs } = fails(
        await run(['while True: print("é" * 99)', 'for (;;) console.log("é".repeat(99))']),
        'output-limit',
      );
      assert.equal(logs[0], 'é'.repeat(99));
      assert.ok(Buffer.byteLength(logs.join('\n')) <= 1000);
      fails(
        await run(['print("x" * 600)\nreturn "y" * 600', 'console.log("x".repeat(600)); return "y".repeat(600)']),
        'output-limit',
      );
      fails(await run(['return "y" * 2000000', 'return "y".repeat(2000000)']), 'output-limit');
      succeeds(await run(['print("x" * 999)', 'console.log("x".repeat(999))']));
    },
  },
  {
    name: 'resolve applies defaults, caps the timeout and refuses what is not portable',
    async check({ runtime }) {
      const request = { program: '', bindings: [] };
      const timeouts = [undefined, null, 5, 1e12].map(
        (timeoutMs) => runtime.resolve({ ...request, timeoutMs }).timeoutMs,
      );
      assert.deepEqual(timeouts, [runtime.timeout?.defaultMs, null, 5, runtime.timeout?.maxMs]);
      for (const timeoutMs of [0, -1, NaN, Infinity]) assert.throws(() => runtime.resolve({ ...request, timeoutMs }));
      for (const global of [
        'my-tools',
        '$',
        '1a',
        'lambda',
        'await',
        'let',
        'match',
        'type',
        '_',
        'console',
        'inspect',
        'Image',
        '__x__',
      ]) {
        assert.throws(() => runtime.resolve({ ...request, bindings: [{ global, functions: {} }] }), Error, global);
      }
      for (const [name, memberNameProperty] of [
        ['tools', 'a'],
        ['E', ''],
        ['E', 'message'],
        ['E', 'args'],
        ['E', '__cause__'],
      ] as const) {
        assert.throws(() =>
          runtime.resolve({
            ...request,
            bindings: [{ global: 'tools', functions: {}, errorClass: { name, memberNameProperty } }],
          }),
        );
      }
      await assert.rejects(runtime.run(request as never));
    },
  },
  {
    name: 'dispose ends active runs, and later ones reject',
    options: {},
    async check({ run, runtime }) {
      let disposal: Promise<void> | undefined;
      const started = (): void => {
        disposal = runtime.dispose();
      };
      fails(await run(SPIN_AFTER_START, { tools: { started } }), 'abort');
      await disposal;
      await assert.rejects(async () => run('return 1'));
    },
  },
];
