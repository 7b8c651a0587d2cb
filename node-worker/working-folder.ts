// Windows cannot remove or rename a folder that a process is in. There, a worker waits in its home, and the host names
// the folder that programs run in.
import process from 'node:process';

const { chdir, cwd } = process;
const named = process.env.POLYPTC_CWD;
delete process.env.POLYPTC_CWD;
const home = cwd();

export const workingFolder = named ?? home;
let current = workingFolder;
let isInside = false;

export function enterWorkingFolder(): void {
  if (!named || isInside) return;
  chdir(current);
  isInside = true;
}

export function leaveWorkingFolder(): void {
  if (!isInside) return;
  isInside = false;
  current = cwd();
  try {
    chdir(home);
  } catch {
    // The program has removed it.
  }
}
