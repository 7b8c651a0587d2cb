import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { root } from '../support/system.js';

test('the refund example pauses in one process, and is finished by another', async () => {
  // Inside the package, so that its name resolves.
  mkdirSync(join(root, '.cache'), { recursive: true });
  const cwd = mkdtempSync(join(root, '.cache/example-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  await build({ entryPoints: [join(root, 'examples/refund.ts')], outdir: cwd });
  const run = async (...args) => (await execa(process.execPath, ['refund.js', ...args], { cwd })).stdout;
  expect(await run()).toBe('Waiting for approval: refund { order: 2, eur: 250 }');
  expect(await run('approve')).toMatch(/^Paying 250 EUR for order 2, key \S+\nRefunded: 1$/);
  expect(await run('approve')).toBe('');
});
