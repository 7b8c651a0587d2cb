import { randomUUID } from 'node:crypto';
import { chmodSync, mkdirSync, mkdtempSync, realpathSync, rmdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../../core/errors.js';
import { removeTree } from '../../core/remove-tree.js';

export interface WorkerFolder {
  /** Holds `home`. The worker may only read it, so it cannot put a link in the place of `home`. */
  path: string;
  /** The worker's private, writable folder. */
  home: string;
}

// Not listable: a workspace may contain it, and each worker's folder is then hidden by its name.
const ROOT_MODE = 0o300;

export function createRoot(): string {
  try {
    // As for workspaces, since only the native one spells out a short name on Windows.
    const root = realpathSync.native(mkdtempSync(join(tmpdir(), 'polyptc-')));
    chmodSync(root, ROOT_MODE);
    return root;
  } catch (error) {
    throw new Error(`polyptc needs a writable temporary folder; point TMPDIR at one. ${messageOf(error)}`);
  }
}

export function createWorkerFolder(root: string): WorkerFolder {
  const path = join(root, randomUUID());
  const home = join(path, 'home');
  // Recursive, because a cleaner of old temporary files may have taken the root.
  if (mkdirSync(path, { recursive: true, mode: 0o700 }) === root) chmodSync(root, ROOT_MODE);
  mkdirSync(home, 0o700);
  return { path, home };
}

export async function removeWorkerFolder({ path, home }: WorkerFolder): Promise<void> {
  try {
    rmdirSync(home);
    rmdirSync(path);
  } catch {
    await removeTree(path);
  }
}
