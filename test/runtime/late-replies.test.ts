import { describe, expect, test } from 'vitest';
import { backends, sharedRuntime } from '../support/backends.js';
import { isRunning } from '../support/system.js';

describe.each(backends)('$name', async (backend) => {
  const { run } = await sharedRuntime(backend);

  test.runIf(process.platform === 'linux')(
    'a program that returns and exits ahead of two large replies gives its value',
    async () => {
      const source = [
        'import os\nfor first in asyncio.as_completed([tools.page(pid=os.getpid()) for _ in range(3)]):\n    return await first',
        'return await Promise.race([0, 1, 2].map(() => tools.page({ pid: process.pid })))',
      ];
      const answers = [];
      const page = ({ pid }) =>
        new Promise((resolve) => {
          if (answers.push(resolve) < 3) return;
          answers[0]('first');
          setImmediate(() => {
            // The host is busy until the worker has gone, so it writes before it has read the result.
            for (const giveUp = Date.now() + 500; isRunning(pid) && Date.now() < giveUp; );
            for (const answer of answers) answer('x'.repeat(300_000));
          });
        });
      const { value, error } = await run(source, { tools: { page } });
      expect([error, value]).toEqual([undefined, 'first']);
    },
  );
});
