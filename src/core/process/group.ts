import { execFile } from 'node:child_process';
import { join } from 'node:path';

/** Signals a detached child and all that it started. It does nothing if they are gone, and never rejects. */
export async function signalGroup(leader: number, signal: 'SIGTERM' | 'SIGKILL'): Promise<void> {
  try {
    if (process.platform === 'win32') await killTree(leader);
    else process.kill(-leader, signal);
  } catch {}
}

/** Ends what a child that has exited left behind. Windows has no groups, and its id may already be another's. */
export function endLeftovers(leader: number): void {
  if (process.platform !== 'win32') signalGroup(leader, 'SIGKILL');
}

function killTree(leader: number): Promise<unknown> {
  // By its whole path, because Windows looks in the current folder first.
  const taskkill = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe');
  return new Promise((resolve) =>
    execFile(taskkill, ['/pid', String(leader), '/t', '/f'], { windowsHide: true }, resolve),
  );
}

export function describeExit(code: number | null | undefined, signal: string | null | undefined): string {
  return signal ? `was ended by ${signal}` : `exited with code ${code}`;
}
