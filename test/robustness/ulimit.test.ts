import { existsSync } from 'node:fs';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { backends } from '../support/backends.js';
import { inOwnHost } from '../support/host.js';
import { root } from '../support/system.js';

/** Agents come one after another and then in a burst. With few `descriptors`, the host then uses up the rest, for one run. */
async function host({ createRuntime }, { options, agents, descriptors }) {
  // Only now: Node opens a hundred files at once to import the library.
  const limit = [`--pid=${process.pid}`, `--nofile=${descriptors}`];
  if (descriptors) process.getBuiltinModule('child_process').execFileSync('prlimit', limit);
  const { openSync, closeSync } = process.getBuiltinModule('fs');
  const runtime = await createRuntime({ ...options, retainState: true });
  const run = (program, stateOwner) => runtime.run(runtime.resolve({ program, bindings: [], stateOwner }));
  const outcome = ({ value, error }) => value ?? error.message;
  const owners = Array.from({ length: agents }, () => ({}));
  const results = [];
  for (const owner of owners) results.push(await run('return 1', owner));
  results.push(...(await Promise.all(owners.map(() => run('return 1', {})))));
  const { logs } = await run('return 1', owners[0]);
  const held = [];
  try {
    while (descriptors) held.push(openSync('/dev/null'));
  } catch {}
  results.push(await run('return 1', {}));
  for (const descriptor of held) closeSync(descriptor);
  results.push(await run('return 1', {}));
  await runtime.dispose();
  return { outcomes: [...new Set(results.map(outcome))], logs };
}

const isSlow = Boolean(process.env.POLYPTC_TEST_SLOW);
const canLimit = existsSync('/usr/bin/prlimit');
const SERVED = { outcomes: [1], logs: [expect.stringContaining('dropped while idle, to make room')] };
// Pyodide's workers are too slow to start this many of.
const light = backends.filter(({ name }) => !name.startsWith('pyodide')).slice(0, isSlow ? undefined : 1);

// Root has no limit on processes, and a user that nobody else is has a known count of them.
const uid = 50_000 + (process.pid % 10_000);
const stranger = { uid, gid: uid, cwd: root, env: { PATH: '/usr/bin:/bin' } };
const probe = `import sys; assert sys.version_info >= (3, 10); open("package.json"); open("${process.execPath}")`;
const canBeStranger =
  canLimit &&
  process.geteuid() === 0 &&
  !(await execa('python3', ['-c', probe], { ...stranger, reject: false })).failed;

describe.runIf(canLimit).each(light)('$name', ({ options, portable }) => {
  test('with few descriptors, idle environments make room', async () => {
    const input = { options, agents: options.language === 'python' ? 20 : 8, descriptors: 72 };
    expect(await inOwnHost(host, input)).toEqual(SERVED);
  });

  const asStranger = { ...options, pythonBin: portable ? options.pythonBin : 'python3' };

  test.runIf(canBeStranger)('with few processes, idle environments make room', async () => {
    const input = { options: asStranger, agents: options.language === 'python' ? 40 : 6 };
    expect(await inOwnHost(host, input, { ...stranger, launcher: ['prlimit', '--nproc=50'] })).toEqual(SERVED);
  });

  test.runIf(canBeStranger && !portable && options.language === 'typescript')(
    'with too few threads for one worker, a run says so',
    async () => {
      async function main({ createRuntime }, options) {
        const runtime = await createRuntime(options);
        const { error } = await runtime.run(runtime.resolve({ program: 'return 1', bindings: [] }));
        await runtime.dispose();
        return error;
      }
      expect(await inOwnHost(main, asStranger, { ...stranger, launcher: ['prlimit', '--nproc=16'] })).toEqual({
        kind: 'worker-exit',
        message: expect.stringMatching(/never started.*ulimit -u/),
      });
    },
  );
});
