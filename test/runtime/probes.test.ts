import { describe, expect, test, vi } from 'vitest';
import { backends, sharedRuntime } from '../support/backends.js';
import { tapWire } from '../support/wire.js';

// Each program waits for call 1, does work that needs no message from the host, and then waits for calls 2 and 3.
const BOTH = 'asyncio.gather(tools.hold(n=2), tools.hold(n=3))';
const PYTHON = [
  ['a lone call', `await tools.hold(n=1)\nawait ${BOTH}`],
  ['many passes of the loop', `await tools.hold(n=1)\nfor _ in range(500): await asyncio.sleep(0)\nawait ${BOTH}`],
  ['a pending timer', `asyncio.get_running_loop().call_later(600, print)\nawait tools.hold(n=1)\nawait ${BOTH}`],
  [
    'a nested asyncio.run',
    `asyncio.get_running_loop().call_later(600, print)\nasyncio.run(tools.hold(n=1))\nasyncio.run(asyncio.sleep(0))\nasyncio.run(${BOTH})`,
  ],
  ['asyncio.run alone', `async def main():\n    await tools.hold(n=1)\n    await ${BOTH}\nasyncio.run(main())`],
  [
    'a new loop with a timer',
    `async def both(): await ${BOTH}\nloop = asyncio.new_event_loop()\nloop.call_later(600, print)\nloop.run_until_complete(tools.hold(n=1))\nloop.run_until_complete(both())\nloop.close()`,
  ],
  [
    'a new loop beside a top-level await',
    `await asyncio.sleep(0)\nasyncio.new_event_loop().run_until_complete(tools.hold(n=1))\nawait ${BOTH}`,
  ],
];
const THREAD = [
  'the loop of a thread',
  `import threading\nasync def main():\n    await tools.hold(n=1)\n    await ${BOTH}\nt = threading.Thread(target=lambda: asyncio.run(main()))\nt.start()\nt.join()`,
];
const ALL = 'await Promise.all([tools.hold({ n: 2 }), tools.hold({ n: 3 })])';
const TYPESCRIPT = [
  ['a lone call', `await tools.hold({ n: 1 }); ${ALL}`],
  [
    'microtasks and immediates',
    `await tools.hold({ n: 1 }); for (let i = 0; i < 500; i++) { await new Promise(setImmediate); await new Promise(process.nextTick) } ${ALL}`,
  ],
  ['a pending timer', `const t = setTimeout(() => {}, 600_000); await tools.hold({ n: 1 }); ${ALL}; clearTimeout(t)`],
  ['work that is not awaited', `void tools.hold({ n: 1 }).then(async () => { ${ALL} })`],
];

describe.each(backends)('$name', async (backend) => {
  const { run } = await sharedRuntime(backend, { retainState: true });
  const stateOwner = {};
  const isPython = backend.options.language === 'python';
  const cases = isPython ? [...PYTHON, ...(backend.name === 'cpython' ? [THREAD] : [])] : TYPESCRIPT;

  test.each(cases)('a probe is answered after every call that can be made: %s', async (_, program) => {
    const wire = tapWire();
    const result = run(program, { stateOwner, tools: { hold: wire.hold } });
    await vi.waitUntil(() => wire.held.has(1), { timeout: 30_000, interval: 5 });
    await Promise.all([wire.probe(), wire.probe()]);
    expect([...wire.held.keys()]).toEqual([1]);
    await wire.settle(1);
    await wire.probe();
    expect([...wire.held.keys()]).toEqual([1, 2, 3]);
    await wire.settle(2);
    await wire.settle(3);
    expect((await result).error).toBeUndefined();
  });

  test('a probe between runs is never answered', async () => {
    const wire = tapWire();
    const options = { stateOwner, tools: { hold: (argument) => void wire.hold(argument) } };
    await run(isPython ? 'x = 1\nawait tools.hold(n=1)' : 'const x = 1; await tools.hold({ n: 1 })', options);
    const answered = vi.fn();
    wire.probe().then(answered);
    const next = isPython ? 'await asyncio.sleep(0.01)\nreturn x' : 'await tools.echo({}); return x';
    expect(await run(next, options)).toMatchObject({ value: 1 });
    expect(answered).not.toHaveBeenCalled();
  });
});
