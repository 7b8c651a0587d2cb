import { statSync } from 'node:fs';
import { ignore } from '../../core/async.js';
import { isInside } from '../../core/paths.js';
import type { Enforcement } from '../../core/runtime.js';
import type { Backend } from '../backends/types.js';
import { Failure } from '../failure.js';
import { BASE_ENVIRONMENT, homeAt, timeZone } from '../launch/environment.js';
import type { LaunchPlan } from '../launch/types.js';
import { checkWorkerFiles } from '../launch/worker-files.js';
import type { Settings } from '../options.js';
import type { ResolvedSpec } from '../resolve.js';
import { createWorkerFolder, removeWorkerFolder, type WorkerFolder } from './folders.js';
import { Worker, type WorkerSettings } from './worker.js';

/** Where a program runs and what it may reach. A worker keeps one confinement for good. */
export type Confinement = Pick<ResolvedSpec, 'cwd' | 'sandboxPolicy' | 'links'>;

/** Equal for confinements that one worker can serve. A sandbox holds a folder's inode, not its name. */
export function confinementKey({ cwd, links, sandboxPolicy: { mode, network, workspaceRoot } }: Confinement): string {
  const folders = [cwd, workspaceRoot].map((path) => path && [path, statSync(path, { throwIfNoEntry: false })?.ino]);
  return JSON.stringify([mode, network, folders, links]);
}

export function enforcementFor(
  { sandboxPolicy }: Confinement,
  { launcher: { sandbox } }: Backend,
): Enforcement | undefined {
  return sandboxPolicy.mode !== 'danger-full-access' && 'enforcement' in sandbox ? sandbox.enforcement : undefined;
}

export async function startWorker(
  confinement: Confinement,
  backend: Backend,
  root: string,
  settings: Settings,
): Promise<Worker> {
  checkSandbox(confinement, backend, settings);
  const folder = createWorkerFolder(root);
  try {
    const limits = { ...settings, ownMemoryMb: backend.ownMemoryMb };
    const plan = planFor(confinement, folder, limits);
    checkWorkerFiles(root, plan.confined ? plan.write : []);
    const child = await backend.launcher.launch(backend.complete(plan));
    backend.loadCompiler?.().catch(ignore);
    return new Worker(child, folder, limits);
  } catch (error) {
    await removeWorkerFolder(folder);
    throw error;
  }
}

function checkSandbox(
  { sandboxPolicy }: Confinement,
  { name, launcher: { sandbox } }: Backend,
  settings: Settings,
): void {
  if (sandboxPolicy.mode === 'danger-full-access') return;
  if ('missing' in sandbox) {
    throw new Failure(
      'sandbox-unavailable',
      `The ${name} backend cannot be confined here: ${sandbox.missing}. Use the pyodide backend.`,
    );
  }
  if (settings.minEnforcement === 'full' && sandbox.enforcement !== 'full') {
    throw new Failure(
      'sandbox-unavailable',
      'minEnforcement is "full", which needs Linux 6.2 or later with Landlock, on x86-64 or arm64, and CPython 3.10 or later.',
    );
  }
}

function planFor(
  { cwd, sandboxPolicy, links = {} }: Confinement,
  { path, home }: WorkerFolder,
  settings: WorkerSettings,
): LaunchPlan {
  const { mode, network, workspaceRoot } = sandboxPolicy;
  const workspace = workspaceRoot === undefined ? [] : [workspaceRoot];
  const writable = mode === 'read-only' ? [] : workspace;
  return {
    cwd: cwd ?? home,
    env: { ...BASE_ENVIRONMENT, ...timeZone(), ...homeAt(home) },
    confined: mode !== 'danger-full-access',
    read: [path, ...workspace],
    write: [home, ...writable],
    links,
    network,
    overridesOwner: workspace.some((folder) => needsRootToUse(folder, path)),
    dataBytes: (settings.maxMemoryMb + settings.ownMemoryMb) * 2 ** 20,
    fileBytes: mode === 'read-only' ? settings.maxScratchMb * 2 ** 20 : undefined,
  };
}

/** Any file in a root host's workspace may be another user's. Never where other workers' folders could then be listed. */
function needsRootToUse(workspace: string, workerFolder: string): boolean {
  return process.geteuid?.() === 0 && !isInside(workspace, workerFolder);
}
