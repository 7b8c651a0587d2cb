import type { Socket } from 'node:net';
import type { Writable } from 'node:stream';
import { execa } from 'execa';
import { detached } from '../async-context.js';
import required from '../required.cjs';

export type Remains = { group: number } | { folder: string };

let reaper: Writable | undefined;

/**
 * Has a process group ended, or a folder removed, when this process dies, however it dies.
 * Returns what calls that off.
 */
export function reapAfterHost(remains: Remains): () => void {
  if (!reaper?.writable) reaper = detached(startReaper);
  const pipe = reaper;
  pipe.write(`+${JSON.stringify(remains)}\n`);
  return () => void (pipe.writable && pipe.write(`-${JSON.stringify(remains)}\n`));
}

function startReaper(): Writable {
  // It needs no file, which a bundle would lack. The last argument names it in a list of processes.
  const child = execa(process.execPath, ['--eval', required.reaper(), 'polyptc-reaper'], {
    env: {},
    extendEnv: false,
    detached: true,
    cleanup: false,
    reject: false,
    windowsHide: true,
    stdout: 'ignore',
    stderr: 'ignore',
  });
  child.unref();
  (child.stdin as Socket).unref();
  return child.stdin;
}
