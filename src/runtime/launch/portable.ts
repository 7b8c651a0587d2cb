import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { ignore } from '../../core/async.js';
import { isInside, outermost } from '../../core/paths.js';
import { describeExit, endLeftovers, signalGroup } from '../../core/process/group.js';
import { reapAfterHost } from '../../core/process/reaper.js';
import type { PortableSandboxOptions } from '../../core/protocol/portable-sandbox.js';
import { Failure } from '../failure.js';
import type { Launcher, LaunchPlan, WorkerProcess } from './types.js';
import { workerScript } from './worker-files.js';

const knows = (flag: string): boolean => process.allowedNodeEnvironmentFlags.has(flag);

/** Starts Node workers behind Node's permission model, where the kernel's sandbox cannot be had. */
export function portableLauncher(root: string): Launcher {
  const spareRoot = reapAfterHost({ folder: root });
  return {
    sandbox: { enforcement: 'partial' },
    launch: (plan) => launch(plan.confined ? confine(plan, root) : plan),
    dispose: async () => spareRoot(),
  };
}

function confine(plan: LaunchPlan, root: string): LaunchPlan {
  const [node = '', ...rest] = plan.command ?? [];
  const sandbox = workerScript(root, 'portable-sandbox');
  // The permission model judges a path as it is spelt.
  const withLinks = (folders: string[]): string[] => {
    const links = Object.entries(plan.links).filter(([, real]) => folders.some((folder) => isInside(folder, real)));
    return outermost([...folders, ...links.map(([name]) => name)]);
  };
  const [read, write] = [withLinks([...plan.read, sandbox]), withLinks(plan.write)];
  const wild = read.find((path) => path.includes('*'));
  if (wild) {
    throw new Failure(
      'sandbox-unavailable',
      `Node's permission model reads the * in ${wild} as a wildcard. Rename it.`,
    );
  }
  const options: PortableSandboxOptions = { network: plan.network, root, own: plan.read };
  const flags = [
    knows('--permission') ? '--permission' : '--experimental-permission',
    ...read.map((path) => `--allow-fs-read=${path}`),
    ...write.map((path) => `--allow-fs-write=${path}`),
    // Opening the control channel counts as networking. The sandbox gives this up once that is done.
    ...(knows('--allow-net') ? ['--allow-net'] : []),
    // SQLite opens files without asking the permission model.
    ...(knows('--experimental-sqlite') ? ['--no-experimental-sqlite'] : []),
    '--no-warnings',
    `--require=${sandbox}`,
  ];
  return {
    ...plan,
    command: [node, ...flags, ...rest],
    env: { ...plan.env, POLYPTC_SANDBOX: JSON.stringify(options) },
  };
}

async function launch({ command: [node = '', ...args] = [], cwd, env, confined }: LaunchPlan): Promise<WorkerProcess> {
  // Not execa, which resumes, watches and destroys streams that are the supervisor's to read.
  // Frames get a pipe each way: on Windows, a read that waits blocks writes to the same pipe.
  const child = spawn(node, args, {
    // A spare that waited in a workspace would keep Windows from removing it.
    ...(process.platform === 'win32' ? { cwd: env.HOME, env: { ...env, POLYPTC_CWD: cwd } } : { cwd, env }),
    stdio: ['ignore', 'pipe', 'pipe', 'pipe', 'pipe'],
    detached: true,
    windowsHide: true,
  });
  if (child.pid === undefined) throw (await once(child, 'error'))[0];
  const { pid } = child;
  const [stdout, stderr, toWorker, fromWorker] = child.stdio.slice(1) as [Socket, Socket, Socket, Socket];
  for (const handle of [child, stdout, stderr, toWorker, fromWorker]) handle.on('error', ignore).unref();
  const spare = reapAfterHost({ group: pid });
  function kill(): void {
    if (child.exitCode !== null || child.signalCode !== null) return;
    // A confined worker has started nothing, and to end a group on Windows takes another process.
    if (confined) child.kill('SIGKILL');
    else signalGroup(pid, 'SIGKILL').then(() => child.kill('SIGKILL'));
  }
  const exited = once(child, 'exit').then(([code, signal]) => {
    endLeftovers(pid);
    spare();
    return describeExit(code, signal);
  });
  const setPaused = (paused: boolean): void => {
    if (process.platform !== 'win32') child.kill(paused ? 'SIGSTOP' : 'SIGCONT');
  };
  return { pid, toWorker, fromWorker, outputs: [stdout, stderr], exited, kill, setPaused };
}
