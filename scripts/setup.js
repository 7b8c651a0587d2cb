// Gets a fresh clone ready: installs what is missing or out of date, then builds.
// Arguments name further folders that have packages of their own.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

for (const cwd of ['.', ...process.argv.slice(2)]) {
  if (changedAt(join(cwd, 'node_modules/.package-lock.json')) < changedAt(join(cwd, 'package-lock.json'))) {
    execSync('npm ci --ignore-scripts --include=dev', { cwd, stdio: ['ignore', 2, 2] });
  }
}
await import('./build.js');
