// Notes how the workspace's files stood when a program read them, to tell a later pass of changes.
// python-worker/recording/files.py does the same for Python.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join, relative, resolve } from 'node:path';
import process from 'node:process';
import { fileURLToPath } from 'node:url';
import { isInside } from '../../../src/core/paths.js';
import { workingFolder } from '../../working-folder.js';

/** A path, from the workspace, and its stamp. The empty path stands for all, with a time. */
export type FileReading = [path: string, stamp: string];

// Past this many paths, the whole workspace counts as read, which bounds the record.
const MOST_PATHS = 10_000;
const LOOKS = ['access', 'exists', 'lstat', 'readlink', 'realpath', 'stat'];
const READS = ['copyFile', 'cp', 'glob', 'open', 'openAsBlob', 'opendir', 'readdir', 'readFile'];
// Taken before they are replaced.
const [{ readdirSync, statSync }, { now }] = [fs, Date];

export class Files {
  isRecording = false;
  fresh: FileReading[] = [];
  #noted = new Set<string>();
  /** The portable sandbox looks at each path too, through the same functions. */
  #isNoting = false;
  readonly #workspace: string;
  readonly #folders: string[];
  readonly #scratch = process.env.TMPDIR as string;

  /** The first folder is the workspace, and the others are links into it. */
  constructor(folders: readonly string[]) {
    this.#folders = folders.map((folder) => resolve(workingFolder, folder));
    this.#workspace = this.#folders[0] as string;
    for (const name of [...LOOKS, ...READS]) {
      for (const variant of [name, `${name}Sync`]) this.#follow(fs, variant, name);
      this.#follow(fs.promises, name, name);
    }
    syncBuiltinESMExports();
  }

  /** Says whether all that earlier passes read is as it was. */
  start(earlier: FileReading[]): boolean {
    this.#noted = new Set(earlier.map(String));
    const isSame = earlier.every(([path, stamp]) =>
      path
        ? stampOf(resolve(this.#workspace, path), stamp !== 'folder') === stamp
        : !hasChanged(this.#workspace, Number(stamp)),
    );
    this.isRecording = true;
    return isSame;
  }

  /** For what Node reads by itself. */
  noteAll(): void {
    if (!this.isRecording) return;
    this.isRecording = false;
    // Another replica's copy may be older, and differ all the same. The clock counts whole milliseconds.
    this.fresh.push(['', String(now() + 1)], ['.', stampOf(this.#workspace, true)]);
  }

  #note(name: string, [given, options]: unknown[]): void {
    if (name === 'glob') return this.noteAll();
    if (typeof given !== 'string' && !(given instanceof URL || given instanceof Buffer)) return;
    const path = resolve(given instanceof URL ? fileURLToPath(given) : String(given));
    if (isInside(this.#scratch, path) || !this.#folders.some((folder) => isInside(folder, path))) return;
    if (Object(options).recursive || this.#noted.size >= MOST_PATHS) return this.noteAll();
    const reading: FileReading = [relative(this.#workspace, path) || '.', stampOf(path, READS.includes(name))];
    if (!this.#noted.has(String(reading))) this.fresh.push(reading);
    this.#noted.add(String(reading));
  }

  #follow(holder: object, key: string, name: string): void {
    const plain = Reflect.get(holder, key);
    if (typeof plain !== 'function') return;
    const apply = (target: typeof plain, self: unknown, args: unknown[]): unknown => {
      if (this.isRecording && !this.#isNoting) {
        this.#isNoting = true;
        try {
          this.#note(name, args);
        } catch {
          // The path is no path, and Node says so in its own way.
        }
        this.#isNoting = false;
      }
      return Reflect.apply(target, self, args);
    };
    Reflect.set(holder, key, new Proxy(plain, { apply }));
  }
}

function statOf(path: string): fs.Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** A folder's time is that of its list of names, which matters only if that was read. */
function stampOf(path: string, isRead: boolean): string {
  const found = statOf(path);
  if (found === undefined) return 'none';
  return found.isDirectory() && !isRead ? 'folder' : `${found.size} ${Math.floor(found.mtimeMs)}`;
}

function hasChanged(path: string, sinceMs: number, isFolder = true): boolean {
  if ((statOf(path)?.ctimeMs ?? 0) > sinceMs) return true;
  try {
    const entries = isFolder ? readdirSync(path, { withFileTypes: true }) : [];
    return entries.some((entry) => hasChanged(join(path, entry.name), sinceMs, entry.isDirectory()));
  } catch {
    return false; // The program could not list it either.
  }
}
