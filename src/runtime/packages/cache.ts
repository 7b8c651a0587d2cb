import { randomUUID } from 'node:crypto';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

export function cacheFolder(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'polyptc');
}

/** Resolves to the file's path. With no cache to write, it goes in `fallback`. */
export function saveInCache(name: string, bytes: Uint8Array, fallback: string): Promise<string> {
  return writeWhole(join(cacheFolder(), name), bytes).catch(() => writeWhole(join(fallback, name), bytes));
}

/** Writes a private file whole or not at all, since other processes share the cache. */
export async function writeWhole(path: string, bytes: Uint8Array | string): Promise<string> {
  const draft = join(dirname(path), `pyodide-draft-${randomUUID()}`);
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  try {
    await writeFile(draft, bytes, { mode: 0o600 });
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
  return path;
}
