// The code that workers run. An installed package has it in files, and a bundle carries it as text.
import { randomUUID } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isInside } from '../../core/paths.js';
import required from '../../core/required.cjs';
import { Failure } from '../failure.js';

const PYTHON = 'python-worker';
const SCRIPTS = 'dist/workers';

interface Copy {
  folder: string;
  /** Each file's inode and time of change, which no process can set back. */
  stamps: Map<string, string | undefined>;
}

const installed = findInstalled();
/** By the root of the runtime that they belong to. */
const copies = new Map<string, Copy>();

/** The built file that a Node process runs. */
export function workerScript(root: string, name: 'node' | 'compiler' | 'pyodide' | 'portable-sandbox'): string {
  return join(installed ?? copyIn(root).folder, SCRIPTS, `${name}.cjs`);
}

export function pythonWorker(root: string): string {
  return join(installed ?? copyIn(root).folder, PYTHON);
}

/** Readies a bundle's copy for one more worker, which may write to these folders. */
export function checkWorkerFiles(root: string, writable: readonly string[]): void {
  const copy = copies.get(root);
  if (copy === undefined) return;
  // Landlock cannot leave a folder out of a workspace, and some of this code runs unconfined.
  const workspace = writable.find((folder) => isInside(folder, copy.folder));
  if (workspace !== undefined) {
    throw new Failure(
      'sandbox-unavailable',
      `A bundled polyptc keeps its workers' code in ${root}, where a program that writes to ${workspace} could change it. Use a workspace that does not contain the temporary folder.`,
    );
  }
  writeChanged(root, copy);
}

export function forgetWorkerFiles(root: string): void {
  copies.delete(root);
}

/** Tools that copy only the files that a package imports leave the workers behind. */
function findInstalled(): string | undefined {
  const { filename = '' } = required;
  if (!/required\.c[jt]s$/.test(filename)) return undefined;
  const folder = dirname(dirname(dirname(filename)));
  return [PYTHON, SCRIPTS].every((name) => existsSync(join(folder, name))) ? folder : undefined;
}

/** Each runtime has its own, under a random name in its private root, so nothing that was there before is trusted. */
function copyIn(root: string): Copy {
  let copy = copies.get(root);
  if (copy === undefined) {
    copy = { folder: join(root, randomUUID()), stamps: new Map() };
    writeChanged(root, copy);
    copies.set(root, copy);
  }
  return copy;
}

/** A cleaner of old temporary files may take any of them, and another user may then take the root's name. */
function writeChanged(root: string, { folder, stamps }: Copy): void {
  const found = lstatSync(root);
  if (!found.isDirectory() || (process.geteuid && found.uid !== process.geteuid()))
    throw new Failure('sandbox-unavailable', `${root} is no longer this runtime's own folder. Create another runtime.`);
  for (const [name, text] of Object.entries(required.workers())) {
    const path = join(folder, name);
    if (stamps.has(name) && stamps.get(name) === stampOf(path)) continue;
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    rmSync(path, { force: true });
    writeFileSync(path, text, { flag: 'wx', mode: 0o600 });
    stamps.set(name, stampOf(path));
  }
}

function stampOf(path: string): string | undefined {
  const file = lstatSync(path, { throwIfNoEntry: false });
  return file && `${file.ino} ${file.size} ${file.ctimeMs}`;
}
