import { expect, test } from 'vitest';
import { languages, sharedRuntime } from '../support/backends.js';
import { deferred, effectTool, readTool, untilCancelled } from '../support/executor.js';
import { replica, sqlite } from '../support/stores.js';

const { runtime } = await sharedRuntime(languages[0]);
const LEAVING = new Error('leaving');

test.each([false, true])(
  'started effects finish, and the rest are made elsewhere (overlapping: %s)',
  async (isConcurrencySafe) => {
    const location = await sqlite.create();
    const [paid, started, finish, leave] = [[], deferred(), deferred(), new AbortController()];
    const pay = (where) =>
      effectTool(
        'pay',
        async ({ n }) => {
          paid.push([n, where]);
          if (n === 1) started.resolve();
          await finish.promise;
          return n;
        },
        { isConcurrencySafe },
      );
    const config = { maxParallelSubCalls: 2 };
    const [first, second] = await Promise.all(
      ['first', 'second'].map((at) => replica(location, runtime, [pay(at)], { config })),
    );
    const code = 'print(await asyncio.gather(*[tools.pay(n=n) for n in range(1, 7)]))';
    const running = first.run(code, { id: 'b', handOver: leave.signal });
    await started.promise;
    leave.abort(LEAVING);
    finish.resolve();
    await expect(running).rejects.toBe(LEAVING);

    expect((await second.run(code, { id: 'b' })).text).toBe('[1, 2, 3, 4, 5, 6]');
    expect(paid.map(([n]) => n).sort()).toEqual([1, 2, 3, 4, 5, 6]);
    expect(paid.slice(2).map(([, where]) => where)).toEqual(Array(4).fill('second'));
  },
);

test('a read is not waited for', async () => {
  const [location, leave] = [await sqlite.create(), new AbortController()];
  const stuck = readTool('look', (_, { signal }) => leave.abort(LEAVING) ?? untilCancelled(signal));
  const first = await replica(location, runtime, [stuck]);
  await expect(first.run('print(await tools.look())', { id: 'b', handOver: leave.signal })).rejects.toBe(LEAVING);
  const second = await replica(location, runtime, [readTool('look', () => 'seen')]);
  expect((await second.resume({ id: 'b' })).text).toBe('seen');
});

test('a program that cannot be run twice goes on to its end', async () => {
  const leave = new AbortController();
  const tools = [effectTool('pay', () => leave.abort(LEAVING) ?? 'paid')];
  const { run } = await replica(':memory:', runtime, tools, { sandboxPolicy: { network: true } });
  expect((await run('await tools.pay()\nprint(await tools.pay())', { handOver: leave.signal })).text).toBe('paid');
});
