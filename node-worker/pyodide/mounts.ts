import { readdirSync, realpathSync, statSync } from 'node:fs';
import { codeOf } from '../../src/core/errors.js';
import { outermost } from '../../src/core/paths.js';
import type { Pyodide } from './boot.js';
import { acceptWindowsPaths, drives, toPosix } from './windows-paths.js';

const IS_WINDOWS = process.platform === 'win32';

/** Pyodide keeps its standard library and its devices here. */
const OWN_FOLDERS = ['/lib', '/dev', '/proc'];

interface Folder {
  node_ops: object;
  contents: Record<string, Folder>;
  mounted?: unknown;
}

/** What Python calls a path of the host's. */
export function pythonPath(path: string): string {
  return IS_WINDOWS ? toPosix(path) : path;
}

/** Shows Python the host's folders at their own paths. The sandbox around this process decides what it may do there. */
export function mountFolders(pyodide: Pyodide, wanted: Record<string, string>): void {
  const { FS, ERRNO_CODES } = pyodide;
  const { NODEFS } = FS.filesystems;
  // The root cannot be mounted over Pyodide's own, so each folder in it is.
  const { '/': everything, ...named } = wanted;
  const mounts = everything ? { ...(IS_WINDOWS && named), ...topFolders() } : named;
  for (const path of outermost(Object.keys(mounts))) {
    FS.mkdirTree(pythonPath(path));
    FS.mount(NODEFS, { root: mounts[path] }, pythonPath(path));
  }
  if (IS_WINDOWS) acceptWindowsPaths(pyodide);

  const convert = NODEFS.convertNodeCode;
  NODEFS.convertNodeCode = (error: unknown) =>
    codeOf(error) === 'ERR_ACCESS_DENIED' ? ERRNO_CODES.EACCES : convert(error);
  const refuse = (): never => {
    throw new FS.ErrnoError(ERRNO_CODES.EACCES as number);
  };
  // Any other file would live in this process's memory, and a program would think that it had been saved.
  const seal = (folder: Folder): void => {
    folder.node_ops = { ...folder.node_ops, lookup: refuse, mknod: refuse, symlink: refuse, readdir: refuse };
    for (const [name, child] of Object.entries(folder.contents)) {
      if (!child.mounted && !OWN_FOLDERS.includes(`/${name}`)) seal(child);
    }
  };
  seal(FS.lookupPath('/', {}).node as unknown as Folder);
}

function topFolders(): Record<string, string> {
  if (IS_WINDOWS) return Object.fromEntries(drives().map((drive) => [drive, drive]));
  const paths = readdirSync('/').map((name) => `/${name}`);
  const folders = paths.filter(
    (path) => !OWN_FOLDERS.includes(path) && statSync(path, { throwIfNoEntry: false })?.isDirectory(),
  );
  return Object.fromEntries(folders.map((path) => [path, realpathSync(path)]));
}
