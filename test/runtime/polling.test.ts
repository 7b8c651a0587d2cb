import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { POLL_MS } from '../../src/core/protocol/polling.js';
import * as cores from '../../src/runtime/run/cores.js';
import { Polling } from '../../src/runtime/run/polling.js';
import { languages, sharedRuntime } from '../support/backends.js';
import { errorOf, harness, readTool } from '../support/executor.js';

const hasCoreForEach = vi.spyOn(cores, 'hasCoreForEach');
beforeEach(() => void hasCoreForEach.mockReturnValue(true));

const immediates = () => process.getActiveResourcesInfo().filter((kind) => kind === 'Immediate').length;

test.each([
  ['quick calls', { toolMs: 0.01, programMs: 0.01, isFree: true }, { worker: true, host: true }],
  ['a slow tool', { toolMs: 1, programMs: 0.01, isFree: true }, { worker: false, host: false }],
  ['a slow program', { toolMs: 0.01, programMs: 1, isFree: true }, { worker: true, host: false }],
  ['a busy machine', { toolMs: 0.01, programMs: 0.01, isFree: false }, { worker: false, host: false }],
])('who polls with %s, and for how long', async (_, { toolMs, programMs, isFree }, expected) => {
  let now = 1000;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  hasCoreForEach.mockReturnValue(isFree);
  const polling = new Polling();
  const before = immediates();
  let worker;
  for (let call = 0; call < 3; call++) {
    now += programMs;
    polling.called();
    now += toolMs;
    worker = polling.replying();
  }
  expect({ worker, host: immediates() > before }).toEqual(expected);
  now += 2 * POLL_MS;
  // Others in this process have immediates too, but not for ever.
  await expect.poll(immediates, { interval: 1 }).toBe(0);
});

describe.each(languages)('with a core free, on $name', async (backend) => {
  const { runtime } = await sharedRuntime(backend, { retainState: true });

  test("values stay exact, and the host's timers fire between calls", async () => {
    let [calls, hasFired] = [0, false];
    const next = readTool('next', () => {
      if (++calls === 500) setTimeout(() => (hasFired = true));
      return hasFired ? 2n ** 70n + 1n : 0;
    });
    const refuse = readTool('refuse', () => Promise.reject(new Error('no')));
    const { run } = harness(runtime, [next, refuse]);
    const result = await run([
      'while not (n := await tools.next()): pass\nreturn n',
      'for (;;) { const n = await tools.next(); if (n) return n }',
    ]);
    expect(result.run.value).toBe(2n ** 70n + 1n);
    expect((await run(errorOf('tools.refuse()'))).text).toBe('no');
  });
});
