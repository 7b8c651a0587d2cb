// Python's file system is POSIX on Windows too. It has `C:\work\a.txt` at `/C:/work/a.txt`, and takes either name.
import { existsSync } from 'node:fs';
import type { Pyodide } from './boot.js';

/** Which arguments of each function of the file system are paths. */
const PATH_ARGUMENTS = {
  ...Object.fromEntries(
    'chdir chmod chown lookupPath mkdir mknod open readdir readlink rmdir stat statfs truncate unlink utime'
      .split(' ')
      .map((name) => [name, [0]]),
  ),
  rename: [0, 1],
  symlink: [1],
};

/**
 * Python takes a Windows path for a relative one, and may have put a folder before it. No name on Windows holds a colon
 * or a backslash, so the last drive or server is where the path really starts.
 */
export function toPosix(path: string): string {
  return path
    .replace(/^(?:.*\/)?\\\\(?=[^\\?.])/s, '/UNC:/')
    .replaceAll('\\', '/')
    .replace(/^(?:.*\/)?([a-z]):(?=\/|$)/is, (_, drive) => `/${drive.toUpperCase()}:`);
}

export function acceptWindowsPaths({ FS }: Pyodide): void {
  for (const [name, places] of Object.entries(PATH_ARGUMENTS)) {
    const plain = Reflect.get(FS, name);
    Reflect.set(FS, name, (...args: unknown[]) =>
      plain(...args.map((given, at) => (places.includes(at) && typeof given === 'string' ? toPosix(given) : given))),
    );
  }
}

export function drives(): string[] {
  return Array.from('ABCDEFGHIJKLMNOPQRSTUVWXYZ', (letter) => `${letter}:\\`).filter((drive) => existsSync(drive));
}
