import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { languages, quick, sharedRuntime } from '../support/backends.js';
import { errorOf, harness, readTool, together, tool } from '../support/executor.js';

describe.each(quick(languages))('a result that is written once, on $name', async (backend) => {
  const { runtime } = await sharedRuntime(backend, { retainState: true, maxMessageBytes: 100_000 });

  test.each([
    ['no schema', undefined],
    ['a schema', z.object({ id: z.bigint(), sizes: z.array(z.number()) })],
  ])('from a tool with %s, it is exact, and is what the tool returned at the time', async (_, output) => {
    const shared = { id: 2n ** 70n + 1n, sizes: [1e300] };
    const grow = () => {
      shared.sizes.push(shared.sizes.length);
      return shared;
    };
    const { run, events } = harness(runtime, [tool('grow', grow, { output })]);
    expect((await run(together('grow', 'grow'))).run.value).toEqual([
      { id: shared.id, sizes: [1e300, 1] },
      { id: shared.id, sizes: [1e300, 1, 2] },
    ]);
    expect(events[1].content).toEqual([{ type: 'text', text: '{"id":1180591620717411303425,"sizes":[1e+300,1]}' }]);
  });

  test.each([
    ['characters', 'x'.repeat(100_000)],
    ['bytes', 'é'.repeat(60_000)],
  ])('one with too many %s is refused', async (_, text) => {
    const { run } = harness(runtime, [readTool('get', () => [text])]);
    expect((await run(errorOf('tools.get()'))).text).toContain('larger than the limit of 100000 bytes');
  });

  test('a runtime that wraps the bindings sees ordinary values', async () => {
    const wrapping = Object.create(null);
    for (const key of ['language', 'executionInstructions', 'sandboxMode']) wrapping[key] = runtime[key];
    wrapping.run = (...args) => runtime.run(...args);
    wrapping.resolve = ({ bindings: [tools, ...rest], ...request }) => {
      const get = async (...args) => Object.keys(await tools.functions.get(...args));
      return runtime.resolve({ ...request, bindings: [{ ...tools, functions: { get } }, ...rest] });
    };
    const { run } = harness(wrapping, [tool('get', () => ({ a: 1, b: 2 }))]);
    expect((await run('return await tools.get()')).run.value).toEqual(['a', 'b']);
  });
});
