import { readFileSync } from 'node:fs';
import { getPriority } from 'node:os';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Worker } from '../../src/runtime/connection/worker.js';
import { backends, languages, sharedRuntime } from '../support/backends.js';

const stateOf = (pid) => readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1][0];
const SLOWLY = { timeout: 20_000, interval: 20 };
const chosen = process.env.POLYPTC_TEST_SLOW ? backends : languages;

describe.runIf(process.platform === 'linux').each(chosen)('$name', async (backend) => {
  const { run } = await sharedRuntime(backend, { retainState: true, maxScratchMb: 2 });
  const OVER = { kind: 'worker-exit', message: expect.stringContaining('2 MB in its scratch folder') };

  test.each([
    ['files', 'open(f"{n}", "w").write("x" * 900_000)', 'fs.writeFileSync(`${n}`, "x".repeat(900_000))'],
    [
      'unlinked files',
      'kept.append(open("f", "wb", 0)); os.remove("f"); kept[-1].write(bytes(900_000))',
      'const f = fs.openSync("f", "w"); fs.unlinkSync("f"); fs.writeSync(f, "x".repeat(900_000))',
    ],
  ])('the short run whose %s pass the limit is the one that fails', async (_, python, typescript) => {
    const stateOwner = {};
    await run(['import os\nn, kept = 0, []', 'let n = 0; const fs = require("fs")'], { stateOwner });
    const step = () => run([`n += 1\n${python}`, `n++; ${typescript}`], { stateOwner });
    expect([(await step()).error, (await step()).error]).toEqual([undefined, undefined]);
    expect(await step()).toMatchObject({ error: OVER, state: 'cleared' });
  });

  test('that run fails too if a regular check ends its worker first', async () => {
    const { checkFiles } = Worker.prototype;
    const late = vi.spyOn(Worker.prototype, 'checkFiles').mockImplementation(async function () {
      await this.ended;
      return checkFiles.call(this);
    });
    onTestFinished(() => late.mockRestore());
    const source = [
      'for n in range(3): open(f"{n}", "w").write("x" * 900_000)',
      'for (const n of "012") require("fs").writeFileSync(n, "x".repeat(900_000))',
    ];
    expect(await run(source, { stateOwner: {} })).toMatchObject({ error: OVER, state: 'cleared' });
  });

  test.runIf(backend.name === 'cpython')('a file that is only mapped counts too', async () => {
    const source = `import ctypes, os
for n in range(3):
    file = os.open("f", os.O_CREAT | os.O_RDWR)
    os.write(file, bytes(900_000))
    ctypes.CDLL(None).mmap(None, ctypes.c_long(900_000), 1, 1, file, ctypes.c_long(0))
    os.close(file); os.remove("f")`;
    expect((await run(source, { stateOwner: {} })).error).toMatchObject(OVER);
  });

  const hasThreads = backend.name === 'cpython' || backend.name === 'node';

  test.runIf(hasThreads)('a thread that is left behind is paused between runs, and prints in none', async () => {
    const stateOwner = {};
    const start = [
      `import os, threading
turns = [0]
copy = os.dup(1)
opened = open(copy, "w")
def late():
    print("late")
    print("late", file=opened, flush=True)
    opened.buffer.write(b"late")
    open(1, "wb", buffering=0, closefd=False).write(b"late")
    for descriptor in 1, copy: os.write(descriptor, b"late")
def spin():
    while True:
        if turns[0] > 0: late(); turns[0] += 1
threading.Thread(target=spin, daemon=True).start()
return os.getpid()`,
      `const turns = new Int32Array(new SharedArrayBuffer(4));
      const spin = 'const turns = require("worker_threads").workerData; for (;;) if (Atomics.load(turns, 0) > 0) { if (turns[0] < 9) console.log("late"); Atomics.add(turns, 0, 1) }';
      new (require("worker_threads").Worker)(spin, { eval: true, workerData: turns }).unref();
      return process.pid`,
    ];
    const { value: pid } = await run(start, { stateOwner });
    await expect.poll(() => stateOf(pid), SLOWLY).toBe('T');
    const next = [
      'turns[0] = 1\nwhile turns[0] < 5: await asyncio.sleep(0.01)\nos.write(1, b"o")\nopened.write("wn")',
      'turns[0] = 1; for (let i = 0; i < 9; i++) await new Promise((r) => setTimeout(r, 10)); console.log("own")',
    ];
    expect(await run(next, { stateOwner })).toMatchObject({ logs: ['own'], state: 'kept' });
  });

  test.runIf(hasThreads && getPriority() < 19)('a program that computes for long gives way to others', async () => {
    const caller = new AbortController();
    let pid;
    const started = (given) => {
      pid = given;
    };
    const source = [
      'import os\nawait tools.started(os.getpid())\nwhile True: pass',
      'await tools.started(process.pid); for (;;);',
    ];
    const result = run(source, { tools: { started }, signal: caller.signal });
    await expect.poll(() => pid && getPriority(pid), SLOWLY).toBeGreaterThan(getPriority());
    caller.abort();
    await result;
  });
});
