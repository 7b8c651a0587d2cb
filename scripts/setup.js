// Gets a fresh clone ready: installs what is missing or out of date, then builds.
// With the argument `bench`, it installs the benchmark's peers too.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';

const changedAt = (...path) => statSync(join(...path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

function install(cwd, manifest, command) {
  if (changedAt(cwd, 'node_modules/.package-lock.json') >= changedAt(cwd, manifest)) return;
  execSync(`npm ${command} --ignore-scripts --include=dev`, { cwd, stdio: ['ignore', 2, 2] });
}

install('.', 'package-lock.json', 'ci');
if (process.argv[2] === 'bench') install('bench', 'package.json', 'install --no-bin-links');
await import('./build.js');
