import { statSync } from 'node:fs';
import type { Enforcement } from '../../core/runtime.js';
import type { Backend } from '../backends/types.js';
import { Failure } from '../failure.js';
import { BASE_ENVIRONMENT } from '../launch/environment.js';
import type { LaunchPlan } from '../launch/types.js';
import type { Settings } from '../options.js';
import type { ResolvedSpec } from '../resolve.js';
import { createWorkerFolder, removeWorkerFolder, type WorkerFolder } from './folders.js';
import { Worker, type WorkerSettings } from './worker.js';

/** Where a program runs and what it may reach. A worker is confined to one place for good. */
export type Place = Pick<ResolvedSpec, 'cwd' | 'sandboxPolicy'>;

/** Equal for places that one worker can serve. A wall holds a folder's inode, not its name. */
export function placeKey({ cwd, sandboxPolicy: { mode, network, workspaceRoot } }: Place): string {
  const folders = [cwd, workspaceRoot].map((path) => path && [path, statSync(path, { throwIfNoEntry: false })?.ino]);
  return JSON.stringify([mode, network, folders]);
}

export function enforcementFor({ sandboxPolicy }: Place, { launcher: { wall } }: Backend): Enforcement | undefined {
  return sandboxPolicy.mode !== 'danger-full-access' && 'enforcement' in wall ? wall.enforcement : undefined;
}

export async function startWorker(place: Place, backend: Backend, root: string, settings: Settings): Promise<Worker> {
  checkWall(place, backend, settings);
  const folder = createWorkerFolder(root);
  try {
    const limits = { ...settings, ownMemoryMb: backend.ownMemoryMb };
    const child = await backend.launcher.launch(backend.complete(planFor(place, folder, limits)));
    return new Worker(child, folder, limits);
  } catch (error) {
    await removeWorkerFolder(folder);
    throw error;
  }
}

function checkWall({ sandboxPolicy }: Place, { name, launcher: { wall } }: Backend, settings: Settings): void {
  if (sandboxPolicy.mode === 'danger-full-access') return;
  if ('missing' in wall) {
    throw new Failure(
      'sandbox-unavailable',
      `The ${name} backend cannot be confined here: ${wall.missing}. Use the pyodide backend.`,
    );
  }
  if (settings.minEnforcement === 'full' && wall.enforcement !== 'full') {
    throw new Failure(
      'sandbox-unavailable',
      'minEnforcement is "full", which needs Linux 6.2 or later with Landlock, on x86-64 or arm64, and CPython 3.10 or later.',
    );
  }
}

function planFor({ cwd, sandboxPolicy }: Place, { path, home }: WorkerFolder, settings: WorkerSettings): LaunchPlan {
  const { mode, network, workspaceRoot } = sandboxPolicy;
  const workspace = workspaceRoot === undefined ? [] : [workspaceRoot];
  const writable = mode === 'read-only' ? [] : workspace;
  return {
    cwd: cwd ?? home,
    env: { ...BASE_ENVIRONMENT, HOME: home, TMPDIR: home },
    confined: mode !== 'danger-full-access',
    read: [path, ...workspace],
    write: [home, ...writable],
    network,
    dataBytes: (settings.maxMemoryMb + settings.ownMemoryMb) * 2 ** 20,
    fileBytes: mode === 'read-only' ? settings.maxScratchMb * 2 ** 20 : undefined,
  };
}
