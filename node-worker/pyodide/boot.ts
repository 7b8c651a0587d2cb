import { constants } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { loadPyodide, PyodideAPI } from 'pyodide';
import { ignore } from '../../src/core/async.js';
import type { PyodideImage, Wheel } from '../../src/core/protocol/pyodide.js';
import { guardImports } from './guard.js';

type LoadOptions = NonNullable<Parameters<typeof loadPyodide>[0]> & {
  _makeSnapshot?: boolean;
  _loadSnapshot?: Uint8Array;
};

export type Pyodide = PyodideAPI & { makeMemorySnapshot(): Uint8Array };

/** What is the same however Pyodide starts. */
export interface StartOptions {
  image: PyodideImage;
  wheels?: readonly Wheel[];
  /** As in `guardImports`. */
  beforeUnsafeCall?: () => void;
}

const PACKAGE = '/worker/polyptc_worker';

/** Starts Pyodide from nothing, and imports the worker. */
export async function boot(start: StartOptions): Promise<Pyodide> {
  const { image } = start;
  const pyodide = await load(start, {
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

/** Starts Pyodide from a snapshot of what `boot` made. */
export function restore(start: StartOptions, memory: Uint8Array): Promise<Pyodide> {
  return load(start, { _loadSnapshot: memory });
}

async function load(
  { image: { pyodide: folder }, wheels = [], beforeUnsafeCall = ignore }: StartOptions,
  options: LoadOptions,
): Promise<Pyodide> {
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
  const { default: create } = await import(pathToFileURL(join(folder, 'pyodide.asm.mjs')).href);
  const createPyodideModule: LoadOptions['createPyodideModule'] = (settings) => {
    const { instantiateWasm } = settings;
    return create(
      Object.assign(settings, {
        instantiateWasm(...args: Parameters<NonNullable<typeof instantiateWasm>>) {
          // A snapshot is made with guards too. Its memory points into the table of functions, whose order they change.
          guardImports(args[0].env, beforeUnsafeCall);
          return instantiateWasm?.(...args);
        },
      }),
    );
  };
  return require('./pyodide.js').loadPyodide({ indexURL: folder, createPyodideModule, ...lock, ...options });
}
