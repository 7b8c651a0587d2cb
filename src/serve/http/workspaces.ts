import { existsSync, realpathSync } from 'node:fs';
import { isInside } from '../../core/paths.js';
import type { RunStore } from '../../core/store.js';

/**
 * Gives the folder back, unless it holds the store. Programs may read their workspace, and the store has
 * every tenant's results, and the secret that signs what tenants are given.
 */
export function apartFrom({ file }: RunStore, folder: string | undefined): string | undefined {
  // The runtime refuses a folder that does not exist, and says so.
  if (file === undefined || !folder || !existsSync(folder) || !isInside(realpathSync(folder), file)) return folder;
  throw new TypeError(
    "The store's file is inside the workspace, where any program could read every tenant's runs. Keep the store in another folder.",
  );
}
