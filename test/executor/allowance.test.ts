import { describe, expect, test } from 'vitest';
import { languages, ownRuntime, quick, sharedRuntime } from '../support/backends.js';
import { harness, readTool, together, untilCancelled } from '../support/executor.js';

const ENDLESS = [
  'print("so far")\nwhile True:\n    try: await tools.ping()\n    except BaseException: pass',
  'inspect("so far"); for (;;) try { await tools.ping() } catch {}',
];

describe.each(quick(languages))('$name', async (backend) => {
  const { runtime } = await sharedRuntime(backend);

  test('attempt 2049 ends the program, caught or not', async () => {
    let calls = 0;
    const { error, text } = await harness(runtime, [readTool('ping', () => calls++)]).run(ENDLESS);
    const start =
      'Error: code run failed (abort): run_code exceeded its limit of 2048 tool calls (1024 per minute of its timeout); call 2049 was not dispatched.';
    expect([error.code, text.slice(0, start.length), calls]).toEqual(['CODE_RUN_FAILED', start, 2048]);
    expect(text).toMatch(/so far$/);
  });

  test('invalid and failed calls count, and the timeout is capped first', async () => {
    const ping = readTool('ping', () => 1, { parameters: { required: ['a'] } });
    const { text } = await harness(runtime, [ping], { config: { maxSubCallsPerMinute: 3 } }).run(ENDLESS, {
      args: { timeoutMs: 900_000 },
    });
    expect(text).toContain('limit of 30 tool calls (3 per minute of its timeout); call 31');
  });

  test('a call whose argument cannot cross counts too', async () => {
    const source = [
      'for _ in range(9):\n    try: await tools.ping(a={1})\n    except ToolCallError: pass',
      'for (let i = 0; i < 9; i++) await tools.ping({ a: NaN }).catch(() => {})',
    ];
    const { run } = harness(runtime, [readTool('ping', () => 1)], { config: { maxSubCallsPerMinute: 1 } });
    expect((await run(source)).text).toContain('limit of 2 tool calls');
  });

  test('4 calls a minute with a 10 s timeout refuses the first call', async () => {
    const { run, events } = harness(runtime, [readTool('ping', () => 1)], { config: { maxSubCallsPerMinute: 4 } });
    expect((await run(ENDLESS, { args: { timeoutMs: 10_000 } })).text).toContain('limit of 0 tool calls');
    expect(events).toEqual([]);
  });

  test('running calls are cancelled and queued ones dropped, and a cancel does not hide the cause', async () => {
    const caller = new AbortController();
    const wait = readTool('wait', (_, { signal }) => untilCancelled(signal).finally(() => caller.abort()));
    const { run, trail } = harness(runtime, [wait], { config: { maxSubCallsPerMinute: 1, maxParallelSubCalls: 1 } });
    const { error } = await run(together('wait', 'wait', 'wait'), { signal: caller.signal });
    expect([error.code, caller.signal.aborted]).toEqual(['CODE_RUN_FAILED', true]);
    expect(trail()).toEqual(['start wait', 'settle wait']);
  });

  test('with no deadline there is no allowance', async () => {
    const endless = { ...runtime, resolve: (request) => runtime.resolve({ ...request, timeoutMs: null }) };
    const { run } = harness(endless, [readTool('ping', () => 1)], { config: { maxSubCallsPerMinute: 1 } });
    expect((await run(together('ping', 'ping', 'ping'))).text).toBe('[1,1,1]');
  });

  test('a spent allowance clears retained state, and says so', async () => {
    const retaining = await ownRuntime(backend, { retainState: true });
    const { run } = harness(retaining.runtime, [readTool('ping', () => 1)], { config: { maxSubCallsPerMinute: 1 } });
    await run(['x = 1', 'const x = 1']);
    expect((await run(together('ping', 'ping', 'ping'))).text).toContain('Retained variables were cleared.');
    expect((await run('x')).text).toMatch(/x'? is not defined/);
  });
});
