import { describe, expect, test } from 'vitest';
import { backends, ownRuntime, quick } from '../support/backends.js';
import { observedOn, openCall, WAIT } from '../support/runs.js';

const SET = ['x = 41', 'const x = 41'];
const LOSS = /^Note: retained variables were cleared before this run: the environment was dropped/;

describe.each(quick(backends))('$name', (backend) => {
  async function retaining(options) {
    const { runtime } = await ownRuntime(backend, { retainState: true, ...options });
    return { runtime, run: observedOn(runtime), stateOwner: {} };
  }

  test('an evicted owner is told so by each cancelled run, and by the first that finishes', async () => {
    const { run, stateOwner } = await retaining({ maxIdleEnvironments: 1 });
    expect((await run(SET, { stateOwner })).state).toBe('kept');
    await run(SET, { stateOwner: {} });
    const caller = new AbortController();
    const wait = () => {
      caller.abort();
      return openCall().wait();
    };
    for (const signal of [AbortSignal.abort(), caller.signal]) {
      const { error, state, notes } = await run(WAIT, { stateOwner, signal, tools: { wait } });
      expect([error.kind, state, notes]).toEqual(['abort', 'cleared', [expect.stringMatching(LOSS)]]);
      expect(error.message).toContain('Retained variables were cleared');
    }
    const texts = [];
    const told = await run('return 1', { stateOwner, observer: { output: (text) => texts.push(text) } });
    expect([told.state, texts]).toEqual(['cleared', [expect.stringMatching(LOSS)]]);
    expect(await run('return 1', { stateOwner })).toMatchObject({ state: 'kept', logs: [] });
  });

  test('a run that ends in the queue says what is true of the variables', async () => {
    const { run, runtime, stateOwner } = await retaining({ queueTimeoutMs: 1000 });
    await run(SET, { stateOwner });
    const call = openCall();
    const first = run(WAIT, { stateOwner, tools: { wait: call.wait } });
    await call.called;
    expect(await run('return x', { stateOwner })).toMatchObject({ error: { kind: 'timeout' }, state: 'kept' });
    expect(await run('return x', { stateOwner, signal: AbortSignal.abort() })).toMatchObject({ state: 'kept' });
    const queued = run('return x', { stateOwner });
    await runtime.release(stateOwner);
    expect([(await first).state, (await queued).state]).toEqual(['cleared', 'cleared']);
  });
});
