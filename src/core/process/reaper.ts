import type { Socket } from 'node:net';
import type { Writable } from 'node:stream';
import { execa } from 'execa';
import { packagePath } from '../package.js';

export type Remains = { group: number } | { folder: string };

let reaper: Writable | undefined;

/**
 * Has a process group ended, or a folder removed, when this process dies, however it dies.
 * Returns what calls that off.
 */
export function reapAfterHost(remains: Remains): () => void {
  if (!reaper?.writable) {
    const options = { env: {}, extendEnv: false, detached: true, cleanup: false, reject: false, windowsHide: true };
    const child = execa(process.execPath, [packagePath('dist/reaper.js')], {
      ...options,
      stdout: 'ignore',
      stderr: 'ignore',
    });
    child.unref();
    (child.stdin as Socket).unref();
    reaper = child.stdin;
  }
  const pipe = reaper;
  pipe.write(`+${JSON.stringify(remains)}\n`);
  return () => void (pipe.writable && pipe.write(`-${JSON.stringify(remains)}\n`));
}
