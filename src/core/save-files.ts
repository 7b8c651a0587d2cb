import { mkdir, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { codeOf } from './errors.js';
import { numberedName } from './file-names.js';

/** For the model, which has been told that the user gets the files. */
export const FILES_DROPPED = 'Note: this host takes no files, so the user did not get them.';

/** Saves files whose names are safe, and gives their paths. It numbers a name that is taken, and so replaces nothing. */
export async function saveFiles(
  files: readonly { name: string; data: Uint8Array }[],
  folder: string,
): Promise<string[]> {
  if (files.length > 0) await mkdir(folder, { recursive: true });
  const paths: string[] = [];
  for (const { name, data } of files) paths.push(await save(name, data, folder));
  return paths;
}

async function save(name: string, data: Uint8Array, folder: string): Promise<string> {
  for (let number = 1; ; number++) {
    const path = resolve(folder, numberedName(name, number));
    try {
      await writeFile(path, data, { flag: 'wx' });
      return path;
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
  }
}
