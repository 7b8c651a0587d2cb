import { mkdirSync, readFileSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import required from '../src/core/required.cjs';
import { cpython, hasCPython, nodes, pyodides } from './support/backends.js';
import { folderWith, root } from './support/system.js';

const APP = join(root, 'test/support/bundled-app.js');
const OPTIONS = {
  bundle: true,
  platform: 'node',
  external: ['pyodide', 'libsql', 'pg'],
  write: false,
  logLevel: 'error',
};
const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

async function ask(file, cwd, ...task) {
  const { stdout } = await execa(process.execPath, [file, JSON.stringify(task)], {
    cwd,
    env: { TMPDIR: folderWith(), NODE_PATH: '' },
  });
  return JSON.parse(stdout);
}

test('what a bundler is told to take is installed with the package', () => {
  expect(Object.keys(manifest.dependencies)).toEqual(expect.arrayContaining(Object.keys(required.dependencies)));
});

describe.each([
  { format: 'esm', name: 'app.mjs', minify: false },
  { format: 'cjs', name: 'app.cjs', minify: true },
])('bundled as $format', async ({ format, name, minify }) => {
  const [{ text }] = (await build({ ...OPTIONS, entryPoints: [APP], format, minify })).outputFiles;

  /** Runs the bundle in a folder that holds nothing else but these packages. */
  function alone(packages, ...task) {
    const folder = folderWith({ [`bin/${name}`]: text, 'work/.keep': '' });
    if (packages.length > 0) mkdirSync(join(folder, 'node_modules'));
    for (const each of packages)
      symlinkSync(realpathSync(join(root, 'node_modules', each)), join(folder, 'node_modules', each));
    return ask(join(folder, 'bin', name), join(folder, 'work'), ...task);
  }

  test.each([...(hasCPython ? [cpython] : []), pyodides[0], ...nodes])(
    '$name gives the prompt, the result and the confinement of the installed package',
    async ({ options }) => {
      const answer = await alone(options.backend === 'pyodide' ? ['pyodide'] : [], 'programs', options);
      expect(answer).toMatchObject({ content: [{ text: expect.stringContaining('aa') }], sandbox: { denied: true } });
      if (minify) expect(answer).toEqual(await ask(APP, root, 'programs', options));
    },
  );

  test('MCP servers and the store can be used', async () => {
    const args = [join(root, 'node_modules/@modelcontextprotocol/server-memory/dist/index.js')];
    expect(await alone(['libsql'], 'sources', { command: process.execPath, args })).toEqual(
      expect.arrayContaining(['memory__read_graph', 'other']),
    );
  });

  test('every entry point loads', async () => {
    const entries = Object.keys(manifest.exports).filter((entry) => !entry.endsWith('.json'));
    const imports = entries.map((entry, index) => `export * as entry${index} from 'polyptc${entry.slice(1)}';`);
    const external = [...OPTIONS.external, ...Object.keys(manifest.peerDependencies)];
    const stdin = { contents: imports.join('\n'), resolveDir: root };
    const [{ text }] = (await build({ ...OPTIONS, stdin, format, external })).outputFiles;
    const folder = folderWith({ [name]: text });
    symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'));
    expect((await execa(process.execPath, [join(folder, name)])).stderr).toBe('');
  });

  test.runIf(minify)('without Pyodide, the error says what to install', async () => {
    expect(await alone([], 'programs', pyodides[0].options)).toContain(
      `npm install pyodide@${manifest.dependencies.pyodide}`,
    );
  });

  test.runIf(minify)("the workers' code is private, out of programs' reach, restored, and removed", async () => {
    expect(await alone([], 'workerFiles')).toEqual({
      mode: 0o300,
      fromWorkspace: true,
      fromAbove: 'sandbox-unavailable',
      value: 1,
      isRestored: true,
      left: [],
    });
  });
});
