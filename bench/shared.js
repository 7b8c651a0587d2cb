// Small things that many benchmarks need. It starts no thread and builds no data, so a measured process may load it.
import { fileURLToPath } from 'node:url';

export const fromRoot = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
export const CLI = fromRoot('dist/cli.js');

/** Each backend's language. */
export const LANGUAGES = { cpython: 'python', node: 'typescript', pyodide: 'python' };

/** A batch of one program, as a model would send it. */
export const callsOf = (code) => [{ id: 'c', name: 'run_code', arguments: { code } }];

/** What this process holds after collection. It needs `--expose-gc`. */
export function heldMegabytes() {
  // Dead buffers are freed in the background, and count until the next collection.
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / 2 ** 20;
}
