import fs from 'node:fs';
import { sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { PortableSandboxOptions } from '../../src/core/protocol/portable-sandbox.js';
import { denial } from './denial.js';
import { guard, rethrow } from './guard.js';
import { follow, inRealFolder, linkTargets } from './links.js';

/** What each path argument is used for. A capital letter: a link at the path's end is not followed. */
const USES: Record<string, string> = {
  ...same('r', 'access exists openAsBlob opendir readdir readFile realpath stat statfs watch watchFile'),
  ...same('R', 'lstat readlink'),
  ...same('w', 'appendFile chmod chown mkdir mkdtemp truncate utimes writeFile'),
  ...same('W', 'lchmod lchown lutimes rm rmdir unlink'),
  open: 'o',
  copyFile: 'rw',
  cp: 'rw',
  link: 'wW',
  rename: 'WW',
  symlink: 'wW',
};

function same(use: string, names: string): Record<string, string> {
  return Object.fromEntries(names.split(' ').map((name) => [name, use]));
}

const { constants } = fs;
const permits = process.permission.has.bind(process.permission);
const WRITE_FLAGS = constants.O_WRONLY | constants.O_RDWR | constants.O_CREAT | constants.O_TRUNC;

/** The permission model judges a path as it is spelt. This asks it about where the path leads. */
export function guardFiles({ root, own }: PortableSandboxOptions): void {
  const within = (folder: string, path: string): boolean => (path + sep).startsWith(folder + sep);
  const mine = own.filter((path) => within(root, path));

  function check(name: string, args: unknown[]): void {
    const uses = USES[name] as string;
    for (let index = 0; index < uses.length; index++) {
      const path = toPath(args[index]);
      if (path === undefined) continue;
      // What was checked is what gets used, whatever a getter would say the second time.
      args[index] = path;
      const use = uses[index] as string;
      const real = use === 'R' || use === 'W' ? inRealFolder(path) : follow(path);
      const writes = use === 'w' || use === 'W' || (use === 'o' && opensToWrite(args[1]));
      const passesThrough = use === 'R' && mine.some((folder) => within(real, folder));
      if (!passesThrough && !mayUse(real, writes)) throw denial(name, path);
      if (!walksLinks(name, args, writes)) continue;
      for (const target of linkTargets(real)) if (!mayUse(target, writes)) throw denial(name, path);
    }
  }

  function mayUse(real: string, writes: boolean): boolean {
    const hidden = within(root, real) && !mine.some((folder) => within(folder, real));
    return !hidden && permits(writes ? 'fs.write' : 'fs.read', real);
  }

  for (const name of Object.keys(USES)) {
    const checkCall = (args: unknown[]): void => check(name, args);
    guard(fs, `${name}Sync`, checkCall, name === 'exists' ? () => false : rethrow);
    guard(fs, name, checkCall, name === 'exists' ? (_, args) => rethrow(false, args) : rethrow);
    guard(fs.promises, name, checkCall, (error) => Promise.reject(error));
  }
  guard(process, 'loadEnvFile', (args) => {
    args[0] ??= '.env';
    check('readFile', args);
  });
}

function toPath(given: unknown): string | undefined {
  if (typeof given === 'string') return given;
  if (given instanceof Uint8Array) return Buffer.from(given).toString();
  return typeof given === 'object' && given !== null && 'href' in given ? fileURLToPath(given as URL) : undefined;
}

/** Node walks these trees by itself, past every guard. */
function walksLinks(name: string, args: unknown[], writes: boolean): boolean {
  const at = name === 'cp' ? 2 : 1;
  if ((name !== 'cp' && name !== 'readdir') || typeof args[at] !== 'object') return false;
  const options: { recursive?: unknown; dereference?: unknown } = { ...args[at] };
  args[at] = options;
  return Boolean(options.recursive && (name === 'readdir' || writes || options.dereference));
}

function opensToWrite(flags: unknown): boolean {
  return typeof flags === 'number' ? (flags & WRITE_FLAGS) !== 0 : typeof flags === 'string' && /[wa+]/.test(flags);
}
