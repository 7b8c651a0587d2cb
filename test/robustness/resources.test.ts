import { describe, expect, test } from 'vitest';
import { backends, cpython, hasCPython, ownRuntime, quick, sharedRuntime } from '../support/backends.js';

const hang = () => new Promise(() => {});
const linux = process.platform === 'linux';

describe.each(quick(backends))('$name', async (backend) => {
  const { run } = await sharedRuntime(backend, { maxMemoryMb: 128, maxScratchMb: 8, maxOutputBytes: 50_000 });
  const roomy = await sharedRuntime(backend);

  const EXCESSES = [
    [
      'memory',
      ['x = []\nwhile True: x.append([0] * 1000)', 'const x = []; for (;;) x.push(Array(1000).fill(0))'],
      /memory/i,
    ],
    [
      'buffers',
      ['x = []\nwhile True: x.append(b"x" * 2**20)', 'const x = []; for (;;) x.push(Buffer.alloc(2 ** 20, 1))'],
      /memory/i,
    ],
    ['recursion', ['def f(): f()\nf()', 'function f() { f() } f()'], /RecursionError|Maximum call stack/],
    ['output', ['while True: print("x" * 9999)', 'for (;;) console.log("x".repeat(9999))'], /output passed the limit/],
    [
      'tiny writes',
      ['import os\nwhile True: os.write(1, b"x")', 'for (;;) require("fs").writeSync(1, "x")'],
      /output passed the limit/,
    ],
    [
      'files',
      [
        'import time\nfor n in range(40): open(str(n), "w").write("x" * 2**20)\ntime.sleep(600)',
        'for (let n = 0; n < 40; n++) require("fs").writeFileSync(`${n}`, "x".repeat(2 ** 20)); await tools.hang()',
      ],
      /8 MB in its scratch folder/,
    ],
  ];

  test.runIf(backend.options.language === 'typescript')("a full heap is named, in place of V8's report", async () => {
    const { error, logs } = await run('console.log("mine"); for (const x = []; ; ) x.push(Array(1e6).fill(1.5))');
    expect([error.message, logs]).toEqual(['The worker was ended: it used more than its 128 MB of memory.', ['mine']]);
  });

  test.runIf(linux).each(EXCESSES)('too much of %s ends that run, and another goes on', async (_, source, message) => {
    const [{ error }, { value }] = await Promise.all([
      run(source, { tools: { hang } }),
      run('return await tools.echo(1)'),
    ]);
    expect(error.message).toMatch(message);
    expect(error.message.length).toBeLessThan(2000);
    expect(value).toBe(1);
  });

  test('calls that never settle wait in the worker once the host holds enough of them', async () => {
    let calls = 0;
    const caller = new AbortController();
    const count = () => {
      if (++calls === 10_000) setTimeout(() => caller.abort(), 300);
      return hang();
    };
    const source = [
      'await asyncio.gather(*[tools.count() for _ in range(40_000)])',
      'await Promise.all(Array.from({ length: 40_000 }, () => tools.count()))',
    ];
    expect((await roomy.run(source, { tools: { count }, signal: caller.signal })).error.kind).toBe('abort');
    expect(calls).toBeLessThan(20_000);
  });

  test('a worker that stops reading is ended once the host has kept its share of results', async () => {
    const big = 'x'.repeat(4 * 2 ** 20);
    let release;
    const gate = new Promise((resolve) => {
      release = () => resolve(big);
    });
    const source = [
      'for _ in range(60): asyncio.create_task(tools.big())\nawait tools.echo()\nasyncio.create_task(tools.release())\nfor _ in range(2): await asyncio.sleep(0)\nwhile True: pass',
      'for (let i = 0; i < 60; i++) tools.big(); await tools.echo(); tools.release(); await new Promise(setImmediate); for (;;);',
    ];
    const { error } = await run(source, { tools: { big: () => gate, release }, timeoutMs: 30_000 });
    expect(error).toEqual({ kind: 'worker-exit', message: expect.stringContaining('results unread') });
  });

  test('a message past 64 MiB or 256 levels is refused, in a way that the program can catch', async () => {
    const source = [
      'deep = []\nfor _ in range(10_000): deep = [deep]\nerrors = []\nfor call in (tools.echo("x" * 2**26), tools.echo(deep), tools.huge(), tools.deep()):\n    try: await call\n    except ToolCallError as error: errors.append(str(error))\nreturn errors',
      'let deep = []; for (let i = 0; i < 100_000; i++) deep = [deep]; return Promise.all([tools.echo("x".repeat(2 ** 26)), tools.echo(deep), tools.huge(), tools.deep()].map((call) => call.catch((error) => error.message)))',
    ];
    const nest = (step) => Array.from({ length: step.length === 1 ? 100_000 : 60 }).reduce(step, []);
    const tools = { huge: () => nest((half, _) => [half, half]), deep: () => nest((inner) => [inner]) };
    const [size, depth] = [expect.stringContaining('67108864'), expect.stringContaining('256 levels')];
    expect(await roomy.run(source, { tools })).toMatchObject({ value: [size, depth, size, depth] });
  });

  test('a small value that would unfold past the limit is refused too', async () => {
    const source = [
      'x = [0]\nfor _ in range(60): x = [x, x]\ntry: await tools.echo(x)\nexcept ToolCallError as error: return str(error)',
      'let x = [0]; for (let i = 0; i < 60; i++) x = [x, x]; return tools.echo(x).catch((error) => error.message)',
    ];
    expect((await roomy.run(source, { timeoutMs: 60_000 })).value).toContain('67108864');
  });

  test.each([
    ['a message of 8 MiB', 'raise ValueError("x" * 2**23)', 'throw new Error("x".repeat(2 ** 23))'],
    [
      'text that cannot be had',
      'class E(Exception):\n    def __str__(self): raise E\nraise E',
      'throw new (class extends Error { get message() { throw this } })()',
    ],
    [
      '3,000 causes',
      'last = None\nfor n in range(3000):\n    try: raise ValueError(n) from last\n    except ValueError as error: last = error\nraise last',
      'let cause; for (let n = 0; n < 3000; n++) cause = new Error(`${n}`, { cause }); throw cause',
    ],
  ])('an exception with %s is a short exception', async (_, ...[python, typescript]) => {
    const { error } = await roomy.run([python, typescript]);
    expect(error.kind).toBe('exception');
    expect(error.message.length).toBeLessThan(5000);
  });
});

describe.runIf(hasCPython)('threads', () => {
  test('a flood of them ends the run', async () => {
    const { run } = await ownRuntime(cpython);
    const source =
      'import threading, time\nthreading.stack_size(2**17)\nfor _ in range(600): threading.Thread(target=time.sleep, args=[600]).start()';
    expect((await run(source)).error.message).toMatch(/more than 512 threads|can't start new thread/);
  });

  test('the last line waits for them, as in a script, and a return says that it did not', async () => {
    const { run } = await ownRuntime(cpython);
    const start = (seconds) => `import threading\nthreading.Timer(${seconds}, print, ["late"]).start()\n`;
    expect((await run(start(0.02))).logs).toEqual(['late']);
    expect(await run(`${start(600)}return 1`)).toMatchObject({
      value: 1,
      logs: [expect.stringContaining('before its threads')],
    });
  });
});
