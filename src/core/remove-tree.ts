import { chmod, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { ignore } from './async.js';
import { codeOf } from './errors.js';

// Windows keeps a file or a folder in use for a moment after its process has ended.
const OPTIONS = { recursive: true, force: true, maxRetries: process.platform === 'win32' ? 5 : 0 };

/** Removes a folder, even one in which a program has taken away its own permissions. */
export async function removeTree(path: string): Promise<void> {
  try {
    await rm(path, OPTIONS);
  } catch (error) {
    if (codeOf(error) !== 'EACCES' && codeOf(error) !== 'EPERM') throw error;
    await unlock(path).catch(ignore);
    await rm(path, OPTIONS);
  }
}

async function unlock(folder: string): Promise<void> {
  await chmod(folder, 0o700);
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) await unlock(join(folder, entry.name));
  }
}
