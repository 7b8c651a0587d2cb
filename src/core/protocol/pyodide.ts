import { createHash } from 'node:crypto';

/** Where Python looks for the system's time zones. */
export const TIME_ZONES = '/usr/share/zoneinfo';

/** What a started Pyodide is made from. */
export interface PyodideImage {
  /** The folders of the npm package, and of the Python worker. */
  pyodide: string;
  worker: string;
  preload: readonly string[];
}

/** An entry of Pyodide's lock file, whose `file_name` is the path of a file that the host has checked. */
export interface Wheel {
  name: string;
  version: string;
  file_name: string;
  sha256: string;
  depends: string[];
  imports: string[];
  install_dir: string;
  package_type: string;
}

export interface PyodideOptions {
  wheels: readonly Wheel[];
  image: PyodideImage;
  /** A file that no longer has this digest is passed over, so no program can prepare a later one's memory. */
  snapshot: { path: string; digest: string };
  /** The host's folders, by where Python finds them. */
  mounts: Record<string, string>;
}

export function isPurePython(wheelFile: string): boolean {
  return wheelFile.endsWith('-none-any.whl');
}

/** A compiled module can bring JavaScript of its own, which the worker cannot guard. */
export function allowsReuse(wheels: readonly Wheel[]): boolean {
  return wheels.every(({ file_name }) => isPurePython(file_name));
}

export function digestOf(bytes: Uint8Array): string {
  return createHash('sha256').update(bytes).digest('hex');
}
