import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { pythonBin, pythons, sharedRuntime } from '../support/backends.js';
import { folderWith } from '../support/system.js';

const AIO = 'import asyncio\n';
const TICKER = `${AIO}async def tick():\n    try: await asyncio.sleep(600)\n    finally: print("cleaned")\n`;
const GENERATOR = `${AIO}async def rows():\n    try: yield 1; yield 2\n    finally: await asyncio.sleep(0); print("closed")\n`;

// Each prints the same as a script. Those about event loops also run after a top-level await.
const LOOPS = [
  [
    'gathering all other tasks',
    `${AIO}async def main():\n    asyncio.create_task(asyncio.sleep(0, 1))\n    print(await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}))\nasyncio.run(main())`,
    '[1]',
  ],
  [
    'a task that is left over',
    `${TICKER}async def main():\n    task = asyncio.create_task(tick())\n    await asyncio.sleep(0)\nasyncio.run(main())\nprint("after")`,
    'cleaned\nafter',
  ],
  [
    'an async generator that is kept',
    `${GENERATOR}kept = rows()\nasync def main():\n    async for _ in kept: break\nasyncio.run(main())\nprint("after")`,
    'closed\nafter',
  ],
  [
    'run_forever',
    `${AIO}loop = asyncio.new_event_loop()\nloop.call_later(0.001, loop.stop)\nloop.run_forever()\nloop.close()\nprint(loop.is_closed())`,
    'True',
  ],
  [
    'IsolatedAsyncioTestCase',
    // It logs each step that takes 0.1 s, as one may on a busy machine.
    `${AIO}import logging, unittest\nlogging.getLogger("asyncio").setLevel("ERROR")\nclass T(unittest.IsolatedAsyncioTestCase):\n    async def test(self): await asyncio.sleep(0)\nprint(T("test").run().wasSuccessful())`,
    'True',
  ],
  [
    'add_signal_handler',
    `${AIO}import signal\nasync def main():\n    seen, loop = asyncio.Event(), asyncio.get_running_loop()\n    loop.add_signal_handler(signal.SIGUSR1, seen.set)\n    signal.raise_signal(signal.SIGUSR1)\n    print(await seen.wait(), loop.remove_signal_handler(signal.SIGUSR1))\nasyncio.run(main())`,
    'True True',
  ],
];
const SCRIPTS = [
  [
    'recursion up to the limit',
    'import sys\ndef depth(n): return n and 1 + depth(n - 1)\nprint(sys.getrecursionlimit(), depth(990))',
    '1000 990',
  ],
  [
    'the standard streams',
    'import sys\nprint([(each.name, each.mode, each.fileno()) for each in (sys.stdout, sys.stderr)])',
    "[('<stdout>', 'w', 1), ('<stderr>', 'w', 2)]",
  ],
  [
    'annotations that name local classes',
    'from dataclasses import dataclass, fields\ndef make():\n    from decimal import Decimal\n    class Tag: pass\n    @dataclass\n    class Row:\n        n: int\n        tag: Tag\n        cost: Decimal\n    return Row\nprint([f.type.__name__ for f in fields(make())])',
    "['int', 'Tag', 'Decimal']",
  ],
  [
    'a loop variable',
    'import __main__ as me, typing\nfor Kind in [int]: pass\ndef f(x: "Kind"): pass\nprint(typing.get_type_hints(f), me.Kind)',
    "{'x': <class 'int'>} <class 'int'>",
  ],
  [
    "the module's own facts",
    '"""Docs."""\nimport inspect, os, sys\nn: int = 1\nclass A: pass\nprint(__doc__, sys.modules[__name__].__annotations__, open(__file__).read(7), os.path.isfile(__file__), inspect.getsource(A).strip())',
    `Docs. {'n': <class 'int'>} """Docs True class A: pass`,
  ],
  [
    'a file beside the program',
    'import os, pathlib\nhere = pathlib.Path(__file__)\nprint(here.parent.samefile(os.getcwd()), here.read_text()[:6])',
    'True import',
  ],
  [
    'ThreadPool',
    'from multiprocessing.pool import ThreadPool\nwith ThreadPool(2) as pool: print(pool.map(abs, [-1, -2]), list(pool.imap(abs, [-3])), pool.apply(abs, [-4]))',
    '[1, 2] [3] 4',
  ],
  ['an empty context', 'import contextvars\ncontextvars.Context().run(print, "seen")', 'seen'],
  [
    'no running loop',
    `${AIO}try: asyncio.get_running_loop()\nexcept RuntimeError as error: print(error)`,
    'no running event loop',
  ],
];
const THREADS = [
  'a bare thread',
  'import _thread\nlock = _thread.allocate_lock()\nlock.acquire()\n_thread.start_new_thread(lambda: (print("in"), lock.release()), ())\nlock.acquire()',
  'in',
];

const RETURNS = [
  ['from nested loops', 'for a in range(3):\n    while True:\n        if a: return a\n        break\nreturn -1', 1],
  ['past a bare except', 'try: return 1\nexcept: pass\nreturn 2', 1],
  ['from an else', 'for a in [1]:\n    for b in []: return 0\n    else: return 1\nreturn 2', 1],
  ['that finally replaces', 'try: return 1\nfinally:\n    if True: return 2', 2],
  [
    'that an error undoes',
    'for a in [1]:\n    try:\n        try: return 1\n        finally: 1 / 0\n    except ZeroDivisionError: pass\nreturn 2',
    2,
  ],
  [
    'as a clean exit',
    'class C:\n    def __enter__(self): pass\n    def __exit__(self, *why): seen.append(why[0])\nseen = []\nwith C(): return seen',
    [null],
  ],
];

test.each([...LOOPS, ...SCRIPTS, THREADS])('plain Python agrees: %s', async (_, code, text) => {
  const cwd = folderWith({ 'script.py': code });
  const { stdout, failed, code: reason } = await execa(pythonBin, ['script.py'], { cwd, reject: false });
  if (reason !== 'ENOENT') expect([stdout, failed]).toEqual([text, false]);
});

describe.each(pythons)('$name', async (backend) => {
  const { runtime, run } = await sharedRuntime(backend, { retainState: true });
  const isNative = backend.name === 'cpython';
  const stateOwner = {};
  async function shown(program, request = {}) {
    const { logs, error } = await runtime.run(runtime.resolve({ program, bindings: [], stateOwner, ...request }));
    return error?.message ?? logs.join('\n');
  }

  test.each([...LOOPS, ...SCRIPTS, ...(isNative ? [THREADS] : [])])('%s', async (_, code, text) => {
    expect(await shown(code)).toBe(text);
  });
  test.each(LOOPS)('%s, after a top-level await', async (_, code, text) => {
    expect(await shown(`await asyncio.sleep(0)\n${code}`)).toBe(text);
  });
  test.each(RETURNS)('a top-level return %s', async (_, code, value) => {
    expect((await run(code, { stateOwner })).value).toEqual(value);
  });

  test('a break out of an async generator at the top level closes it', async () => {
    expect(await shown(`${GENERATOR}async for _ in rows(): break`)).toBe('closed');
  });

  test('a stray break is still an error beside a return', async () => {
    expect(await shown('if False: return 1\nbreak')).toMatch(/line 2.*'break' outside loop/s);
  });

  test('a type of the SDK leaves the other annotations as they are', async () => {
    const code = 'def f(a: int, b: list[SearchResult] | None): pass\nreturn f.__annotations__["a"] is int';
    expect((await run(code, { stateOwner })).value).toBe(true);
  });

  test("an earlier run's function keeps its own source", async () => {
    await shown('def fail():\n    raise ValueError');
    expect(await shown('x = 1\nfail()')).toMatch(/line 2, in fail\n {4}raise ValueError/);
  });

  test('a task that asyncio.run cancels is noted if it could have called a tool', async () => {
    const code =
      'async def pay():\n    await asyncio.sleep(600)\n    await tools.echo()\nasync def main(): asyncio.create_task(pay())\nasyncio.run(main())';
    expect((await run(code, { stateOwner })).notes).toEqual([expect.stringContaining('before pay finished')]);
  });

  test('doctests run, with no note, and finalizers run at the end', async () => {
    const code = `import doctest\ndef double(n):\n    """\n    >>> double(2)\n    4\n    """\n    return n * 2\ndoctest.testmod()`;
    const options = { stateOwner: undefined };
    expect(await shown(code, options)).toBe('TestResults(failed=0, attempted=1)');
    expect(await shown('class A:\n    def __del__(self): print(word)\nword, a = "bye", [A()]', options)).toBe('bye');
  });

  test.runIf(isNative)('processes start where the mode allows them', async () => {
    const code = `${AIO}import multiprocessing
def square(n): return n * n
async def main():
    child = await asyncio.create_subprocess_exec("echo", "hi", stdout=asyncio.subprocess.PIPE)
    print((await child.communicate())[0])
if __name__ == "__main__":
    asyncio.run(main())
    with multiprocessing.get_context("spawn").Pool(1) as pool: print(pool.map(square, [3]))`;
    const request = { stateOwner: undefined, sandboxPolicy: { mode: 'danger-full-access' } };
    expect(await shown(code, request)).toBe("b'hi\\n'\n[9]");
  });

  test.runIf(isNative)('a forked process ends with the program, and the run goes on', async () => {
    const code = 'import os, sys\nif os.fork() == 0: sys.exit(3)\nprint(os.waitstatus_to_exitcode(os.wait()[1]))';
    expect(await shown(code, { stateOwner: undefined, sandboxPolicy: { mode: 'danger-full-access' } })).toBe('3');
  });

  test("the program's excepthook hears of the error that fails it", async () => {
    const code = 'import sys\nsys.excepthook = lambda kind, *_: print(kind.__name__)\n1 / 0';
    expect(await run(code)).toMatchObject({ logs: ['ZeroDivisionError'], error: { kind: 'exception' } });
    expect((await run('1 / 0')).logs).toEqual([]);
  });

  test.runIf(!isNative)('awaiting a JavaScript promise fails at once', async () => {
    expect(await shown('import js\nawait js.Promise.resolve(1)')).toMatch(/JavaScript promise cannot be awaited/);
  });
});
