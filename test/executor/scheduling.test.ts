import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { CallGroup } from '../../src/executor/calls/group.js';
import { languages, sharedRuntime } from '../support/backends.js';
import { deferred, harness, readTool, together, tool, untilCancelled } from '../support/executor.js';

describe.each(languages)('$name', async (backend) => {
  const { runtime } = await sharedRuntime(backend);

  test('read, read, write, read: the reads overlap, and the write and its output policy run alone', async () => {
    const [met, log] = [deferred(), []];
    const tools = [
      readTool('a', () => met.promise),
      readTool('b', () => met.resolve()),
      tool('write', () => log.push('write')),
      readTool('c', () => log.push('c')),
    ];
    const outputPolicy = async ({ name }) => {
      await new Promise(setImmediate);
      log.push(`policy ${name}`);
    };
    await harness(runtime, tools, { outputPolicy }).run(together('a', 'b', 'write', 'c'));
    expect(log.slice(0, 2).sort()).toEqual(['policy a', 'policy b']);
    expect(log.slice(2)).toEqual(['write', 'policy write', 'c', 'policy c', 'policy run_code']);
  });

  test('a fast read wins a race against a slow one that started first', async () => {
    const tools = [readTool('slow', (_, { signal }) => untilCancelled(signal)), readTool('fast', () => 'fast')];
    const source = [
      'done, _ = await asyncio.wait([asyncio.create_task(c) for c in (tools.slow(), tools.fast())], return_when="FIRST_COMPLETED")\nreturn done.pop().result()',
      'return await Promise.race([tools.slow(), tools.fast()])',
    ];
    expect((await harness(runtime, tools).run(source)).text).toBe('fast');
  });

  test('a program that ends with one call running and one queued logs the first and not the second', async () => {
    const tools = [readTool('running', (_, { signal }) => untilCancelled(signal)), tool('queued', () => 1)];
    const source = [
      'import sys\ntasks = [asyncio.create_task(c) for c in (tools.running(), tools.queued())]\nawait sdk.search("x")\nsys.exit()',
      'tools.running(); tools.queued(); await sdk.search("x"); process.exit()',
    ];
    const { run, trail } = harness(runtime, tools);
    expect(await run(source)).toMatchObject({
      isError: false,
      text: expect.stringContaining('Never started, 1: queued({})'),
    });
    expect(trail()).toEqual(['start running', 'settle running']);
  });

  test('any fan-out within the allowance queues under the cap', async () => {
    let [running, most] = [0, 0];
    const full = deferred();
    const count = readTool('count', async () => {
      most = Math.max(most, ++running);
      if (running === 10) full.resolve();
      await full.promise;
      return --running * 0 + 1;
    });
    const source = [
      'return sum(await asyncio.gather(*[tools.count() for _ in range(2000)]))',
      'return (await Promise.all(Array.from({ length: 2000 }, () => tools.count()))).length',
    ];
    expect([(await harness(runtime, [count]).run(source)).text, most]).toEqual(['2000', 10]);
  });

  test('a result is not changed by a later call', async () => {
    const state = [];
    const { run } = harness(runtime, [tool('list', () => state), tool('push', () => state.push(1))]);
    expect((await run(together('list', 'list', 'push'))).text).toBe('[[],[],1]');
  });

  test('a tool that ignores its signal is given up on after the grace, and its outcome is unknown', async () => {
    const caller = new AbortController();
    const { run, events } = harness(runtime, [tool('stuck', () => new Promise(() => caller.abort()))], {
      config: { cancelGraceMs: 20 },
    });
    expect((await run('await tools.stuck()', { signal: caller.signal })).text).toContain(
      'Outcome unknown (check before repeating), 1: stuck({})',
    );
    expect(events.map(({ error }) => error?.code)).toEqual([undefined, 'OUTCOME_UNKNOWN']);
  });
});

test('for any calls, delays, failures and cancel: the cap and barriers hold, and each start settles once', async () => {
  const call = fc.record({ safe: fc.boolean(), ticks: fc.nat(6), fails: fc.boolean() });
  const property = fc.asyncProperty(
    fc.array(call, { maxLength: 25 }),
    fc.integer({ min: 1, max: 4 }),
    fc.nat(150),
    async (calls, cap, cancelAt) => {
      const wait = async (ticks) => {
        for (let tick = 0; tick < ticks * 3; tick++) await null;
      };
      const [open, started, settled, faults] = [new Set(), [], [], []];
      const events = {
        callStarted(_, { index }) {
          open.add(index);
          started.push(index);
          if (open.size > cap || (open.size > 1 && [...open].some((each) => !calls[each].safe))) faults.push([...open]);
        },
        callSettled: (_, { index }) => open.delete(index) + settled.push(index),
      };
      const group = new CallGroup({ caller: { hooks: [], events }, run: {}, maxParallel: cap, admits: () => true });
      const outcomes = calls.map(({ safe, ticks, fails }, index) => {
        const body = () => wait(ticks).then(() => (fails ? Promise.reject(new Error('no')) : index));
        return new Promise((resolve) =>
          group.submit(tool('t', body, { isConcurrencySafe: safe }), `${index}`, {}, resolve),
        );
      });
      await wait(cancelAt);
      await group.finish(5000);
      expect(faults).toEqual([]);
      expect(started).toEqual([...started.keys()]);
      expect(settled.toSorted((a, b) => a - b)).toEqual(started);
      const dropped = (await Promise.all(outcomes)).slice(started.length);
      expect(dropped.map(({ error }) => error.code)).toEqual(dropped.map(() => 'ABORTED_BEFORE_DISPATCH'));
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 300 });
});
