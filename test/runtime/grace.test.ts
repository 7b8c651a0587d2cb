import { expect, test } from 'vitest';
import { nodes, ownRuntime } from '../support/backends.js';

test("a cancelled program keeps its variables when the host is busy for all of the program's grace", async () => {
  const { run } = await ownRuntime(nodes[0], { retainState: true });
  const [stateOwner, caller] = [{}, new AbortController()];
  function hang() {
    caller.abort();
    setImmediate(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 600));
    return new Promise(() => {});
  }
  const { error } = await run('const x = 41; await tools.hang()', {
    stateOwner,
    signal: caller.signal,
    tools: { hang },
  });
  expect(error.kind).toBe('abort');
  expect((await run('return x', { stateOwner })).value).toBe(41);
});
