import { statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { languages, quick, sharedRuntime } from '../support/backends.js';
import { refunds, replica } from '../support/stores.js';
import { folderWith } from '../support/system.js';

const fs = 'require("fs")';
// Each program learns something that the change of one file alters, and shows none of it.
const READERS = [
  ['reads it by a link', 'data/a', ['open("LINK/data/a").read()', `await ${fs}.promises.readFile("LINK/data/a")`]],
  ['attaches it', 'data/a', ['attach("data/a")', 'attach("data/a")']],
  ['finds it missing', 'data/b', ['import os\nos.path.exists("data/b")', `${fs}.existsSync("data/b")`]],
  ['lists its folder', 'data/b', ['import glob\nglob.glob("data/*")', `${fs}.readdirSync("data")`]],
];

describe.each(quick(languages))('$name', async (backend) => {
  const { runtime } = await sharedRuntime(backend);

  /** Pauses the program, and gives what resumes it after a file has been written. */
  async function pause(source) {
    const folder = folderWith({ 'data/a': '', 'lib/helper.py': '', 'lib/helper.cjs': '', 'logs/today': '' });
    utimesSync(join(folder, 'data'), 0, 0);
    const workingDirectory = join(folderWith(), 'link');
    symlinkSync(folder, workingDirectory);
    const { paid, refund } = refunds();
    const { run, resume } = await replica(':memory:', runtime, [refund], { workingDirectory });
    let batch = await run(
      source.map((code) => `${code.replace('LINK', workingDirectory)}\nawait tools.refund()\n`.repeat(2)),
    );
    const pausedAt = Date.now();
    return async (file) => {
      // A file's clock ticks coarsely.
      do writeFileSync(join(folder, file), 'new');
      while (statSync(join(folder, file)).ctimeMs <= pausedAt + 2);
      batch = await resume(batch);
      return [paid.length, batch.run?.failure];
    };
  }
  const outdated = { kind: 'diverged', message: expect.stringContaining('have changed') };

  test.each(READERS)('a program that %s goes on until that file changes', async (_, file, source) => {
    const resume = await pause(source);
    expect(await resume('logs/today')).toEqual([1, undefined]);
    expect(await resume(file)).toEqual([1, outdated]);
  });

  test('a program that loads a module, which may read unseen, stops if any file changes', async () => {
    const resume = await pause(['import lib.helper', 'require("./lib/helper.cjs")']);
    expect(await resume('logs/today')).toEqual([0, outdated]);
  });
});
