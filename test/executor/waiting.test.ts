import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { createRunCodeTool } from '../../src/run-code.js';
import { nodes, ownRuntime, pythons, quick, sharedRuntime } from '../support/backends.js';
import { deferred, errorOf, harness, together, tool } from '../support/executor.js';

const refund = tool('refund', () => 'refunded', { needsApproval: true });

function meetingOf(count) {
  const all = deferred();
  return { all: all.promise, arrive: () => (--count === 0 ? all.resolve() : undefined) ?? all.promise };
}

describe.each(quick([...pythons, nodes[0]]))('$name', async (backend) => {
  // As many runs as may compute at once. Pyodide's are too large to start 32 of.
  const crowd = backend.options.backend === 'pyodide' ? 2 : 32;
  const agents = Array.from({ length: crowd }, (_, index) => `agent ${index}`);
  const { runtime } = await sharedRuntime(backend, { retainState: true });

  test('while every slot waits for approval, another run starts at once', async () => {
    const own = await ownRuntime(backend, { maxConcurrentRuns: crowd });
    const [asked, answer] = [meetingOf(crowd), deferred()];
    const { run } = harness(own.runtime, [refund], { approve: () => asked.arrive().then(() => answer.promise) });
    const waiting = agents.map((agent) => run('return await tools.refund()', { agent }));
    await asked.all;
    expect((await run('return 1', { agent: 'late' })).text).toBe('1');
    answer.resolve(true);
    expect((await Promise.all(waiting)).map(({ text }) => text)).toEqual(agents.map(() => 'refunded'));
  });

  test("every slot's program can run a sub-agent's program, which names it as its parent", async () => {
    const own = await ownRuntime(backend, { maxConcurrentRuns: crowd });
    const [meeting, starts] = [meetingOf(crowd), []];
    const delegate = tool('delegate', async (_, { agent }) => {
      await meeting.arrive();
      return (await run('return 2', { agent: `${agent}/sub` })).text;
    });
    const { run, executor } = harness(own.runtime, [delegate]);
    executor.on('run/start', (event) => starts.push(event));
    const results = await Promise.all(agents.map((agent) => run('return await tools.delegate()', { agent })));
    expect(results.map(({ text }) => text)).toEqual(agents.map(() => '2'));
    expect(starts.find(({ agent }) => agent === 'agent 0/sub').parentRunId).toBe(results[0].run.id);
  });

  test("a tool may run its own agent's program, and two agents may run each other's", async () => {
    const meeting = meetingOf(2);
    const delegate = tool('delegate', async ({ to, meet }) => {
      if (meet) await meeting.arrive();
      return (await run('return 2', { agent: to })).text;
    });
    const { run } = harness(runtime, [delegate]);
    expect((await run('return await tools.delegate()')).text).toMatch(/^2\nNote: .* so this one had none/);
    const crossed = ['ab', 'ba'].map(([agent, to]) =>
      run(`return await tools.delegate({"to": "${to}", "meet": 1})`, { agent }),
    );
    expect((await Promise.all(crossed)).map(({ text }) => text[0])).toEqual(['2', '2']);
  });

  test('the deadline stands still while a program, or one inside it, only waits for a person', async () => {
    const script = createRunCodeTool({ name: 'script', description: '', ptcRuntime: runtime, tools: [refund] });
    const { run } = harness(runtime, [refund, script], { approve: () => sleep(1500, true) });
    const nested = (code) => `return await tools.script({"code": "${code}", "description": ""})`;
    await run(nested('1'));
    for (const source of ['return await tools.refund()', nested('return await tools.refund()')]) {
      expect((await run(source, { args: { timeoutMs: 1000 } })).text).toBe('refunded');
    }
  });

  test('it does not while the program computes', async () => {
    const source = [
      'task = asyncio.create_task(tools.refund())\nawait sdk.search("x")\nwhile True: pass',
      'tools.refund(); await sdk.search("x"); for (;;);',
    ];
    const { run } = await harness(runtime, [refund], { approve: () => new Promise(() => {}) }).run(source, {
      args: { timeoutMs: 500 },
    });
    expect([run.failure.kind, run.calls[0].status]).toEqual(['timeout', 'never-started']);
  });

  test('an approval that nobody answers is denied after approvalTimeoutMs, and its signal aborts', async () => {
    const signals = [];
    const approve = ({ signal }) => new Promise(() => signals.push(signal));
    const { text } = await harness(runtime, [refund], { approve, config: { approvalTimeoutMs: 20 } }).run(
      errorOf('tools.refund()'),
    );
    expect([text, signals[0].aborted]).toEqual([
      'refund was denied: it was not approved: nobody answered within 20 ms',
      true,
    ]);
  });

  test('a denied call is asked about once in a run, and the program is told why', async () => {
    const asked = [];
    const approve = ({ arguments: args }) => ({ approved: asked.push(args.id) < 0, reason: 'too much' });
    const source = [
      'for n in range(21):\n    try: await tools.refund({"id": n // 20, "a": 0} if n % 2 else {"a": 0, "id": n // 20})\n    except ToolCallError as error: last = str(error)\nreturn last',
      'let last; for (let n = 0; n < 21; n++) await tools.refund(n % 2 ? { id: 0, a: 0 } : { a: 0, id: n < 20 ? 0 : 1 }).catch((error) => { last = error.message }); return last',
    ];
    const { run } = harness(runtime, [refund], { approve });
    expect([(await run(source)).text, asked]).toEqual(['refund was denied: it was not approved: too much', [0, 1]]);
    await run(source);
    expect(asked).toEqual([0, 1, 0, 1]);
  });

  test('identical calls that overlap are each asked about if approved, and once if denied', async () => {
    for (const [approved, questions] of [
      [true, 3],
      [false, 1],
    ]) {
      let asked = 0;
      const approve = async () => ({ approved: ++asked > 0 && approved });
      await harness(runtime, [{ ...refund, isConcurrencySafe: true }], { approve }).run(
        together('refund', 'refund', 'refund'),
      );
      expect(asked).toBe(questions);
    }
  });
});
