import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { deferred } from '../../src/core/async.js';
import { backends, ownRuntime, quick } from '../support/backends.js';
import { observedOn, openCall, startSpinning, WAIT } from '../support/runs.js';

describe.each(quick(backends))('$name', (backend) => {
  const runWith = async (options) => observedOn((await ownRuntime(backend, options)).runtime);
  const valueOrError = ({ value, error }) => error?.message ?? value;
  // A Pyodide worker takes about a second to start.
  const many = backend.options.backend === 'pyodide' ? 2 : 8;

  test('runs that wait for their calls keep no other from starting', async () => {
    const run = await runWith({ maxConcurrentRuns: 1 });
    const call = openCall(many);
    const waiting = Array.from({ length: many }, () => run(WAIT, { tools: { wait: call.wait } }));
    await call.called;
    expect((await run('return 1')).value).toBe(1);
    call.answer(2);
    expect((await Promise.all(waiting)).map(valueOrError)).toEqual(Array(many).fill(2));
  });

  test('a run queues behind one that computes, and its deadline does not count the wait', async () => {
    const run = await runWith({ maxConcurrentRuns: 1 });
    const stop = await startSpinning(run);
    const queued = run('return 1', { timeoutMs: 800 });
    expect(await Promise.race([queued, sleep(900, 'queued')])).toBe('queued');
    await stop();
    expect(valueOrError(await queued)).toBe(1);
  });

  test('at maxWorkers a run queues until queueTimeoutMs, and is told that it never started', async () => {
    const run = await runWith({ maxWorkers: 1, queueTimeoutMs: 1000 });
    const call = openCall();
    const first = run(WAIT, { tools: { wait: call.wait } });
    await call.called;
    expect((await run('return 1')).error).toEqual({
      kind: 'timeout',
      message: 'The program never started: it had no worker after waiting 1000 ms. Try again.',
    });
    call.answer(2);
    expect((await first).value).toBe(2);
  });

  test('more runs than there are workers each run another inside them', async () => {
    const run = await runWith({ maxConcurrentRuns: 1, maxWorkers: many });
    const wait = () => run('return 1').then(valueOrError);
    const results = await Promise.all(Array.from({ length: many + 1 }, () => run(WAIT, { tools: { wait } })));
    expect(results.map(valueOrError)).toEqual(Array(many + 1).fill(1));
  });

  test('a program that polls for its nested run does not keep it from starting', async () => {
    const run = await runWith({ maxConcurrentRuns: 1 });
    let inner;
    const tools = { start: () => void run('return 1').then((result) => (inner = result)), poll: () => inner?.value };
    const source = [
      'await tools.start()\nwhile not await tools.poll(): await asyncio.sleep(0.01)\nreturn 2',
      'await tools.start(); while (!(await tools.poll())) await new Promise((r) => setTimeout(r, 10)); return 2',
    ];
    expect(valueOrError(await run(source, { tools }))).toBe(2);
  });

  test('endless nesting fails at maxWorkers, at any async depth', async () => {
    const run = await runWith({ maxWorkers: 2 });
    const wait = () => sleep(1).then(() => run(WAIT, { tools: { wait } }).then(valueOrError));
    expect(await wait()).toMatch(/^The program never started: all 2 workers \(maxWorkers\) are in use/);
  });

  test('a run that a binding starts after its own run has ended is not nested', async () => {
    const run = await runWith({ maxWorkers: 1, retainState: true });
    const [stateOwner, ended] = [{}, deferred()];
    let later;
    const wait = () => {
      later = ended.promise.then(() => run('return 1', { stateOwner }));
    };
    await run(WAIT, { tools: { wait }, stateOwner });
    const second = run('return 2', { stateOwner });
    ended.resolve();
    expect([await second, await later].map(valueOrError)).toEqual([2, 1]);
  });

  test("a nested run that needs an enclosing run's owner fails at once", async () => {
    const run = await runWith({ retainState: true });
    const stateOwner = {};
    const wait = () => run('return 1', { stateOwner }).then(valueOrError);
    expect((await run(WAIT, { tools: { wait }, stateOwner })).value).toMatch(
      /in use by a run that is waiting for this one.*were kept/s,
    );
  });

  test("of two runs that each need the other's owner, one nested run fails and the other finishes", async () => {
    const run = await runWith({ retainState: true });
    const [owners, both] = [[{}, {}], openCall(2)];
    both.called.then(both.answer);
    const results = owners.map((stateOwner, index) => {
      const wait = () => both.wait().then(() => run('return 1', { stateOwner: owners[1 - index] }).then(valueOrError));
      return run(WAIT, { tools: { wait }, stateOwner }).then(valueOrError);
    });
    expect((await Promise.all(results)).sort()).toEqual([1, expect.stringContaining('waiting for this one')]);
  });

  test.each(['owner', 'run'])("one %s's fan-out does not starve another caller", async (kind) => {
    const run = await runWith({ maxConcurrentRuns: 1 });
    const [order, queued, caller] = [[], deferred(), new AbortController()];
    const start = (name, stateOwner) =>
      run('return 1', { stateOwner, signal: caller.signal, observer: { started: () => order.push(name) } });
    const stateOwner = kind === 'owner' ? {} : undefined;
    const wait = () => {
      const all = Promise.all(Array.from({ length: 50 }, () => start('many', stateOwner)));
      queued.resolve();
      return all.then(() => 1);
    };
    const fanOut = kind === 'owner' ? wait() : run(WAIT, { tools: { wait } });
    await queued.promise;
    await start('one', {});
    caller.abort();
    await fanOut;
    expect(order.slice(0, 3)).toContain('one');
  });

  test.skipIf(many === 2)('a burst of runs with quick calls stays within maxConcurrentRuns', async () => {
    const run = await runWith({ maxConcurrentRuns: 2 });
    let [live, most] = [0, 0];
    const observer = { started: () => (most = Math.max(most, ++live)), stopped: () => live-- };
    await Promise.all(Array.from({ length: 12 }, () => run(WAIT, { tools: { wait: async () => 1 }, observer })));
    expect([live, most <= 2]).toEqual([0, true]);
  });
});
