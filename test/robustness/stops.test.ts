import { describe, expect, test } from 'vitest';
import { STUBBORN } from '../../bench/stubborn.js';
import { backends, quick, sharedRuntime } from '../support/backends.js';

describe.each(quick(backends))('$name', async (backend) => {
  // A retained environment is started before the clock is, so the program surely runs.
  const { run, runtime } = await sharedRuntime(backend, { retainState: true });
  const programs = Object.entries(STUBBORN).filter(
    ([name]) => name !== 'threads' || (runtime.backend !== 'pyodide' && !backend.portable),
  );

  test.each(programs)('%s ends at the deadline, and keeps its output', async (_, source) => {
    const stateOwner = {};
    expect((await run('return 1', { stateOwner })).value).toBe(1);
    const started = performance.now();
    expect(await run(source, { stateOwner, timeoutMs: 600 })).toMatchObject({
      error: { kind: 'timeout' },
      logs: ['before'],
    });
    expect(performance.now() - started).toBeLessThan(10_000);
  });
});
