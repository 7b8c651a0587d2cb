import { spawnSync } from 'node:child_process';

/** Signals a detached child and all that it started. It does nothing if they are gone. */
export function signalGroup(leader: number, signal: 'SIGTERM' | 'SIGKILL'): void {
  try {
    if (process.platform === 'win32')
      spawnSync('taskkill', ['/pid', String(leader), '/t', '/f'], { windowsHide: true });
    else process.kill(-leader, signal);
  } catch {}
}

export function describeExit(code: number | null | undefined, signal: string | null | undefined): string {
  return signal ? `was ended by ${signal}` : `exited with code ${code}`;
}
