import { expect, test } from 'vitest';
import { hasCPython, pythonBin } from '../support/backends.js';
import { polyptc } from '../support/system.js';

test.runIf(hasCPython)('doctor shows each backend with its version and confinement', async () => {
  const { stdout, exitCode } = await polyptc(['doctor', '--python-bin', pythonBin]);
  expect(stdout).toMatch(/cpython +Python 3\.\d+.* full\npyodide +Python 3\.14.* full\nnode +Node \d+.* full\n/);
  expect([stdout.includes('python runs on cpython'), exitCode]).toEqual([true, 0]);
});

test('without CPython, doctor gives the fix, and what runs in its place', async () => {
  const { stdout, exitCode } = await polyptc(['doctor', '--python-bin', '/absent/python']);
  expect(stdout).toMatch(
    /cpython +unavailable: .*Install CPython.*partial.*python runs on pyodide.*For full confinement/s,
  );
  expect(exitCode).toBe(0);
});

test.each(['run', 'render', 'golden', 'serve', 'doctor'])('%s --help has examples', async (name) => {
  expect(await polyptc([name, '--help'])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining(`Examples:\n  polyptc ${name}`),
  });
});
