import assert from 'node:assert/strict';
import {
  type Case,
  fails,
  pick,
  type RunOptions,
  type Source,
  SPIN_AFTER_START,
  type Subject,
  succeeds,
} from './kit.js';

const options = { retainState: true, maxOutputBytes: 10_000 };
const SET: Source = ['x = 41', 'const x = 41'];
const GET: Source = ['return globals().get("x")', 'return typeof x === "undefined" ? null : x'];

function cancelOnHang(): RunOptions {
  const caller = new AbortController();
  return {
    signal: caller.signal,
    tools: { hang: () => new Promise(() => caller.abort()) },
  };
}

function afterwards(
  state: 'kept' | 'cleared',
  event: string,
  source: Source,
  extra: () => RunOptions = () => ({}),
): Case {
  return {
    name: `state is ${state} after ${event}, and the failure says so`,
    options,
    async check({ run }) {
      const stateOwner = {};
      succeeds(await run(SET, { stateOwner }));
      assert.match((await run(source, { stateOwner, ...extra() })).error?.message ?? '', new RegExp(state));
      assert.equal(succeeds(await run(GET, { stateOwner })).value, state === 'kept' ? 41 : null);
    },
  };
}

function retained(name: string, check: (subject: Subject, stateOwner: object) => Promise<void>): Case {
  return { name, options, check: (subject) => check(subject, {}) };
}

export const stateCases: Case[] = [
  retained(
    'variables, functions, classes and imports stay, and any name may be declared again',
    async ({ run }, stateOwner) => {
      const first = [
        'from os import path\nn = 1\ndef helper(): return n\ndef f(): return helper()\nclass C: v = 10\nfor i in range(3): pass',
        'import path from "node:path"; const n = 1; function helper() { return n } function f() { return helper() } class C { static v = 10 } for (var i = 0; i < 2; i++);',
      ] as const;
      const second = [
        'n = 2\ndef helper(): return n * 2\nreturn [f(), C.v, path.basename("a/b"), i]',
        'let { n } = { n: 2 }; function helper() { return n * 2 }\nreturn [f(), C.v, path.basename("a/b"), i]',
      ] as const;
      succeeds(await run(first, { stateOwner }));
      assert.deepEqual(succeeds(await run(second, { stateOwner })).value, [4, 10, 'b', 2]);
    },
  ),
  retained('owners are apart, and a run without one is thrown away', async ({ run }, stateOwner) => {
    succeeds(await run(SET, { stateOwner }));
    succeeds(await run(SET));
    assert.deepEqual([(await run(GET, { stateOwner: {} })).value, (await run(GET)).value], [null, null]);
  }),
  retained("a function saved earlier calls the current run's bindings", async ({ run }, stateOwner) => {
    succeeds(
      await run(['saved = tools.who', 'const saved = tools.who'], { stateOwner, tools: { who: () => 'first' } }),
    );
    assert.equal(
      succeeds(await run('return await saved()', { stateOwner, tools: { other: () => 0, who: () => 'second' } })).value,
      'second',
    );
  }),
  retained('work left behind can neither call a tool nor print into a later run', async ({ run }, stateOwner) => {
    const first = [
      'import asyncio\ngate = asyncio.Event()\nasync def left():\n    while not gate.is_set():\n        try: await gate.wait()\n        except BaseException: pass\n    print("late")\n    await tools.never()\ntask = asyncio.create_task(left())\nawait tools.echo()\nreturn 1',
      'let open; new Promise((resolve) => { open = resolve }).then(() => { console.log("late"); return tools.never() }); return 1',
    ] as const;
    let calls = 0;
    const request = { stateOwner, tools: { never: () => calls++ } };
    succeeds(await run(first, request));
    const second = await run(
      ['gate.set()\nfor _ in range(3): await tools.echo()', 'open(); for (let i = 0; i < 3; i++) await tools.echo();'],
      request,
    );
    assert.deepEqual([succeeds(second).logs, calls], [[], 0]);
  }),
  afterwards('kept', 'an exception', ['raise ValueError', 'throw new Error("no")']),
  afterwards('kept', 'invalid output', ['return {1}', 'return new Set()']),
  afterwards('kept', 'a cancel that the program unwinds from', 'await tools.hang()', cancelOnHang),
  afterwards(
    'cleared',
    'a cancel that the program ignores',
    ['try: await tools.hang()\nfinally:\n    while True: pass', 'try { await tools.hang() } finally { for (;;); }'],
    cancelOnHang,
  ),
  afterwards('cleared', 'a timeout', 'await tools.hang()', () => ({
    timeoutMs: 100,
    tools: { hang: () => new Promise(() => {}) },
  })),
  afterwards('cleared', 'too much output', ['print("x" * 20000)', 'console.log("x".repeat(20000))']),
  afterwards('cleared', "the worker's exit", ['import os\nos._exit(1)', 'process.reallyExit(1)']),
  retained('a change of policy clears state, and the run is told', async ({ run }, stateOwner) => {
    succeeds(await run(SET, { stateOwner }));
    const { value, logs } = succeeds(await run(GET, { stateOwner, sandboxPolicy: { mode: 'workspace-write' } }));
    assert.equal(value, null);
    assert.match(logs.join(), /cleared/);
  }),
  retained("release ends the owner's run and clears its state", async ({ run, runtime }, stateOwner) => {
    let released: Promise<void> | undefined;
    const started = (): void => {
      released = runtime.release(stateOwner);
    };
    succeeds(await run(SET, { stateOwner }));
    fails(await run(SPIN_AFTER_START, { stateOwner, tools: { started } }), 'abort', /cleared/);
    await released;
    assert.equal(succeeds(await run(GET, { stateOwner })).value, null);
  }),
  retained(
    'the initializer runs once for each environment, and shifts no line',
    async ({ run, runtime }, stateOwner) => {
      runtime.registerEnvironmentInitializer(pick(['\n\nseen = []', '\n\nconst seen = []'], runtime.language));
      assert.throws(() => runtime.registerEnvironmentInitializer(''));
      fails(
        await run(['seen.append(1)\nraise ValueError', 'seen.push(1)\nthrow new Error("no")'], { stateOwner }),
        'exception',
        /line 2\b/,
      );
      assert.deepEqual([(await run('return seen', { stateOwner })).value, (await run('return seen')).value], [[1], []]);
    },
  ),
  {
    name: 'an owner whose idle environment was dropped is told on its next run',
    options: { ...options, maxIdleEnvironments: 1 },
    async check({ run, runtime }) {
      runtime.registerEnvironmentInitializer('"not shown"');
      const [first, second] = [{}, {}];
      for (const stateOwner of [first, second]) succeeds(await run(SET, { stateOwner }));
      assert.equal((await run(GET, { stateOwner: second })).value, 41);
      assert.match(succeeds(await run('40 + 2', { stateOwner: first })).logs.join('\n'), /^.*cleared.*\n42$/);
      assert.equal((await run(GET, { stateOwner: first })).value, null);
    },
  },
];
