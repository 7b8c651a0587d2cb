import { describe, expect, test } from 'vitest';
import { pick } from '../../src/testing/conformance/kit.js';
import { backends, languages, ownRuntime, quick, sharedRuntime } from '../support/backends.js';
import { inOwnHost } from '../support/host.js';

const isFull = Boolean(process.env.POLYPTC_TEST_SLOW);
const PAGES = isFull ? 300 : 40;
const PAGE_BYTES = 5_000_000;

const each = (python, typescript) => [
  `import time
async def one(n):
    size = ${python}
    time.sleep(0.01)
    return size
return sum(await asyncio.gather(*map(one, range(${PAGES}))))`,
  `const one = async (n) => {
    const size = ${typescript};
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    return size;
  };
  return (await Promise.all(Array.from({ length: ${PAGES} }, (_, n) => one(n)))).reduce((a, b) => a + b)`,
];
const text = [`text="x" * ${PAGE_BYTES}`, `{ text: "x".repeat(${PAGE_BYTES}) }`];
const PROGRAMS = {
  'results that are ready at once': each('len(await tools.quick())', '(await tools.quick()).length'),
  'results that all come later': each('len(await tools.slow())', '(await tools.slow()).length'),
  arguments: each(`await tools.save(${text[0]})`, `await tools.save(${text[1]})`),
  'arguments and results': each(`len(await tools.echo(${text[0]}))`, `(await tools.echo(${text[1]})).length`),
};

/** Gives the program's value, and the most that the host held whenever a tool answered. */
async function host({ createRuntime, defineTool, PtcExecutor }, { options, code, bytes, viaExecutor }) {
  let [peakMb, answers] = [0, 0];
  const measured = (value) => {
    if (++answers % 10 > 0) return value;
    // Dead buffers count until the second collection.
    globalThis.gc();
    globalThis.gc();
    const { heapUsed, external } = process.memoryUsage();
    peakMb = Math.max(peakMb, (heapUsed + external) / 2 ** 20);
    return value;
  };
  const page = () => measured(Buffer.alloc(bytes, 'x').toString());
  const later = (make) => new Promise((resolve) => setTimeout(() => resolve(make()), 50));
  const functions = {
    quick: async () => page(),
    slow: () => later(page),
    save: ({ text }) => later(() => measured(text.length)),
    echo: ({ text }) => measured(text),
  };
  const ptcRuntime = await createRuntime(options);
  const tools = Object.entries(functions).map(([name, execute]) =>
    defineTool({ name, description: name, parameters: { type: 'object' }, isConcurrencySafe: true, execute }),
  );
  const calls = [{ id: 'c', name: 'run_code', arguments: { code, description: 'pages' } }];
  const { value, error, failure } = viaExecutor
    ? (await new PtcExecutor({ ptcRuntime, tools }).execute({ calls })).results[0].run
    : await ptcRuntime.run(ptcRuntime.resolve({ program: code, bindings: [{ global: 'tools', functions }] }));
  await ptcRuntime.dispose();
  return { value: value ?? error ?? failure, peakMb };
}

// The quick form takes each program once, and spreads them over the languages and the two routes.
const cases = Object.keys(PROGRAMS).flatMap((name, index) =>
  quick(languages)
    .flatMap((backend) => [false, true].map((viaExecutor) => ({ name, backend, viaExecutor })))
    .filter((_, position, { length }) => isFull || position === [1, 2, 0, 3][index] % length),
);

test.each(cases)(
  'the host holds a few pages of many: $name, $backend.name, executor $viaExecutor',
  { timeout: 150_000 },
  async ({ name, backend: { options }, viaExecutor }) => {
    const input = { options, code: pick(PROGRAMS[name], options.language), bytes: PAGE_BYTES, viaExecutor };
    const { value, peakMb } = await inOwnHost(host, input, { flags: ['--expose-gc', '--max-old-space-size=200'] });
    expect(value).toBe(PAGES * PAGE_BYTES);
    expect(peakMb).toBeLessThan(150);
  },
);

describe.each(quick(isFull ? backends : languages))('$name', async (backend) => {
  const { run } = await sharedRuntime(backend);

  test('a worker keeps no argument of a call that is open', async () => {
    const { run } = await ownRuntime(backend, { maxMemoryMb: 256 });
    const source = [
      'return sum(await asyncio.gather(*[one() for _ in range(320)]))',
      'return (await Promise.all(Array.from({ length: 320 }, one))).reduce((a, b) => a + b)',
    ];
    const one = [
      'async def one(): return await tools.save(text="x" * 2**20)',
      'const one = async () => await tools.save({ text: "x".repeat(2 ** 20) })',
    ];
    const { value, error } = await run(
      source.map((code, side) => `${one[side]}\n${code}`),
      { tools: { save: () => 1 } },
    );
    expect(error ?? value).toBe(320);
  });

  test('calls wait while the worker is behind, and then start in order', async () => {
    const started = [];
    const page = ({ n }) => started.push(n) && 'x'.repeat(PAGE_BYTES);
    const caller = new AbortController();
    const stuck = [
      'for n in range(99): asyncio.create_task(tools.page(n=n))\nfor _ in range(2): await asyncio.sleep(0)\nimport time\ntime.sleep(600)',
      'for (let n = 0; n < 99; n++) tools.page({ n }); await new Promise(process.nextTick); for (;;);',
    ];
    const result = run(stuck, { tools: { page }, signal: caller.signal });
    await expect.poll(() => started.length, { timeout: 20_000 }).toBeGreaterThan(0);
    await run('return 1');
    caller.abort();
    await result;
    expect(started.length).toBeLessThan(15);

    started.length = 0;
    const all = [
      'return sum(map(len, await asyncio.gather(*[tools.page(n=n) for n in range(12)])))',
      'return (await Promise.all(Array.from({ length: 12 }, (_, n) => tools.page({ n })))).join("").length',
    ];
    expect((await run(all, { tools: { page } })).value).toBe(12 * PAGE_BYTES);
    expect(started).toEqual([...Array(12).keys()]);
  });
});
