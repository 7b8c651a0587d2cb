import { describe, expect, test } from 'vitest';
import { backends, sharedRuntime } from '../support/backends.js';
import { tapWire } from '../support/wire.js';

const START =
  'tasks = [asyncio.create_task(tools.hold(n=n)) for n in (1, 2, 3)]\nawait tools.echo()\nawait tools.echo()\n';
const CATCH = (code) => `try:\n    ${code}\nexcept Exception:\n    pass`;

// Each has the calls that reach the host, and those of them that are cancelled.
const CASES = [
  ['task.cancel', `${START}for task in tasks: task.cancel()`, [1, 2, 3], [1, 2, 3]],
  ['a second task.cancel', `${START}for task in tasks * 2: task.cancel()`, [1, 2, 3], [1, 2, 3]],
  ['wait_for', CATCH('await asyncio.wait_for(tools.hold(n=1), 0.05)'), [1], [1]],
  [
    'wait_for around gather',
    START + CATCH('await asyncio.wait_for(asyncio.gather(*tasks), 0.01)'),
    [1, 2, 3],
    [1, 2, 3],
  ],
  ['wait_for in asyncio.run', CATCH('asyncio.run(asyncio.wait_for(tools.hold(n=1), 0.05))'), [1], [1]],
  [
    'wait_for in a new loop',
    CATCH('asyncio.new_event_loop().run_until_complete(asyncio.wait_for(tools.hold(n=1), 0.05))'),
    [1],
    [1],
  ],
  ['a task that has not started', 'asyncio.create_task(tools.hold(n=1)).cancel()\npass', [], []],
  [
    'a call that is queued in the worker',
    `tasks = [asyncio.create_task(tools.hold(n=n)) for n in (1, 2, 3)]
await asyncio.sleep(0)
tasks[1].cancel()
await tools.echo()
for task in tasks: task.cancel()`,
    [1, 3],
    [1, 3],
  ],
  [
    'a reply that has come and is not read',
    `task = asyncio.create_task(tools.echo(n=1))
await asyncio.sleep(0)
while not task._fut_waiter.done(): await asyncio.sleep(0)
assert task.cancel()`,
    [],
    [1],
  ],
];

describe.each(backends.filter(({ options }) => options.language === 'python'))('$name', async (backend) => {
  const { run } = await sharedRuntime(backend, { retainState: true });
  const stateOwner = {};

  test.each(CASES)('the host is told of what was sent, and there is no note: %s', async (_, code, sent, cancelled) => {
    const wire = tapWire();
    const { error, notes } = await run(code, { stateOwner, tools: { hold: wire.hold } });
    expect({ error, notes }).toEqual({});
    expect([[...wire.held.keys()], wire.cancelled]).toEqual([sent, cancelled]);
  });

  test('a TaskGroup and a timeout cancel their calls', async ({ skip }) => {
    if (!(await run('return hasattr(asyncio, "TaskGroup")', { stateOwner })).value) skip();
    const wire = tapWire();
    const code = CATCH(
      `async with asyncio.timeout(None) as limit, asyncio.TaskGroup() as group:
        for n in (1, 2): group.create_task(tools.hold(n=n))
        for _ in range(2): await tools.echo()
        limit.reschedule(0)`,
    );
    await run(code, { stateOwner, tools: { hold: wire.hold } });
    expect(wire.cancelled.toSorted()).toEqual([1, 2]);
  });

  test('a cancel arrives though the program never yields again', async () => {
    const wire = tapWire();
    const caller = new AbortController();
    const options = { tools: { hold: wire.hold }, signal: caller.signal };
    const result = run(`${START}for task in tasks[1:]: task.cancel()\nwhile True: pass`, options);
    await expect.poll(() => wire.cancelled, { timeout: 30_000 }).toEqual([2, 3]);
    caller.abort();
    await result;
  });

  test("a run that is cancelled unwinds from the program's own loop, and keeps its variables", async () => {
    const caller = new AbortController();
    const code =
      'kept = 1\nasync def main():\n    await asyncio.gather(tools.stop(), asyncio.sleep(600))\nasyncio.run(main())';
    const result = await run(code, { stateOwner, tools: { stop: () => caller.abort() }, signal: caller.signal });
    expect([result.error.kind, result.state]).toEqual(['abort', 'kept']);
  });

  test("the worker's own clean-up cancels nothing", async () => {
    const wire = tapWire();
    await run(START, { stateOwner, tools: { hold: wire.hold } });
    expect(await run('for task in tasks: task.cancel()\nreturn 1', { stateOwner })).toMatchObject({ value: 1 });
    expect(wire.cancelled).toEqual([]);
  });
});
