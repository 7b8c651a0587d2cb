import { chmod, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { ignore } from './async.js';
import { codeOf } from './errors.js';

/** Removes a folder, even one in which a program has taken away its own permissions. */
export async function removeTree(path: string): Promise<void> {
  try {
    await rm(path, { recursive: true, force: true });
  } catch (error) {
    if (codeOf(error) !== 'EACCES' && codeOf(error) !== 'EPERM') throw error;
    await unlock(path).catch(ignore);
    await rm(path, { recursive: true, force: true });
  }
}

async function unlock(folder: string): Promise<void> {
  await chmod(folder, 0o700);
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) await unlock(join(folder, entry.name));
  }
}
