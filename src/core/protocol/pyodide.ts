import { createHash } from 'node:crypto';

/** What a started Pyodide is made from. */
export interface PyodideImage {
  /** The folders of the npm package, and of the Python worker. */
  pyodide: string;
  worker: string;
  preload: readonly string[];
}

export interface PyodideOptions {
  image: PyodideImage;
  /** A file that no longer has this digest is passed over, so no program can prepare a later one's memory. */
  snapshot: { path: string; digest: string };
  /** The host's folders, by where Python finds them. */
  mounts: Record<string, string>;
}

export function digestOf(bytes: Uint8Array): string {
  return createHash('sha256').update(bytes).digest('hex');
}
