import { constants } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { loadPyodide, PyodideAPI } from 'pyodide';
import type { PyodideImage, Wheel } from '../../src/core/protocol/pyodide.js';

type Options = NonNullable<Parameters<typeof loadPyodide>[0]> & { _makeSnapshot?: boolean; _loadSnapshot?: Uint8Array };

export type Pyodide = PyodideAPI & { makeMemorySnapshot(): Uint8Array };

const PACKAGE = '/worker/polyptc_worker';

/** Starts Pyodide from nothing, and imports the worker. */
export async function boot(image: PyodideImage, wheels: readonly Wheel[]): Promise<Pyodide> {
  const pyodide = await load(image, wheels, {
    _makeSnapshot: true,
    env: { PYTHONHASHSEED: process.env.PYTHONHASHSEED ?? '' },
    stdout: console.error,
  });
  const { FS } = pyodide;
  FS.mkdirTree(PACKAGE);
  FS.mount(FS.filesystems.NODEFS, { root: image.worker }, PACKAGE);
  pyodide.runPython(`import sys; sys.dont_write_bytecode = True; sys.path.insert(0, "/worker")`);
  pyodide.runPython(`import polyptc_worker.wasm.start as start; start.prepare(${JSON.stringify(image.preload)})`);
  FS.unmount(PACKAGE);
  FS.rmdir(PACKAGE);
  FS.rmdir('/worker');
  return pyodide;
}

export function restore(image: PyodideImage, memory: Uint8Array, wheels: readonly Wheel[]): Promise<Pyodide> {
  return load(image, wheels, { _loadSnapshot: memory });
}

function load({ pyodide: folder }: PyodideImage, wheels: readonly Wheel[], options: Options): Promise<Pyodide> {
  const require = createRequire(join(folder, 'package.json'));
  // Pyodide asks for the file flags in this way, which the permission model refuses.
  Reflect.set(process, 'binding', () => ({ fs: constants }));
  // With a `require` in sight, it leaves its WebSocket client unloaded.
  Reflect.set(globalThis, 'require', require);
  const packages = Object.fromEntries(wheels.map((wheel) => [wheel.name, wheel]));
  const lock = wheels.length > 0 && {
    lockFileContents: { ...require('./pyodide-lock.json'), packages },
    packageBaseUrl: folder,
  };
  return require('./pyodide.js').loadPyodide({ indexURL: folder, ...lock, ...options });
}
