import { createRequire, isBuiltin } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL, URL } from 'node:url';
import { types } from 'node:util';
import { constants, runInThisContext } from 'node:vm';
import { codeOf } from '../../src/core/errors.js';
import { workingFolder } from '../working-folder.js';
import { files } from './recording/recorder.js';

type Exports = Record<string, unknown>;

/** Where the program would be, if it were a file. */
export const programPath = join(workingFolder, 'program.ts');
export const nodeRequire = createRequire(programPath);
// Node's `import` refuses these, and `require` or the SDK may still have them.
const NOT_IMPORTABLE =
  /^ERR_(MODULE_NOT_FOUND|UNSUPPORTED_DIR_IMPORT|ACCESS_DENIED|IMPORT_(ASSERTION_TYPE|ATTRIBUTE)_MISSING)$/;
// Node reads modules by itself, and these read files without `fs`.
const READS_UNSEEN = /^(node:)?(module|sqlite|wasi|worker_threads)$/;

/** Node's own `import`, as the program's file would have it. */
function nodeImport(specifier: string): Promise<Exports> {
  const importModuleDynamically = constants.USE_MAIN_CONTEXT_DEFAULT_LOADER;
  return runInThisContext('(specifier) => import(specifier)', { filename: programPath, importModuleDynamically })(
    specifier,
  );
}

/**
 * `require` for programs. An import of the SDK, under any likely name, gives what is there already.
 * `code` is that of the error for a missing module.
 */
export function requireModule(specifier: string, offered: Exports, code = 'MODULE_NOT_FOUND'): unknown {
  const space = !specifier.startsWith('node:') && Object.hasOwn(offered, specifier) ? specifier : undefined;
  if (space !== undefined && !isBuiltin(space)) return sdkModule(offered, space);
  try {
    const exports = nodeRequire(specifier);
    if (!isBuiltin(specifier) || READS_UNSEEN.test(specifier)) files?.noteAll();
    return exports;
  } catch (error) {
    if (codeOf(error) !== 'MODULE_NOT_FOUND' && codeOf(error) !== 'ERR_ACCESS_DENIED') throw error;
    const name = specifier.replace(/^\W*|\.[cm]?[jt]s$/g, '');
    if (name === 'sdk' || Object.hasOwn(offered, name)) return sdkModule(offered, name);
    throw Object.assign(new Error(`Cannot find module ${JSON.stringify(specifier)}.`), { code });
  }
}

export async function importModule(specifier: string, offered: Exports): Promise<Exports> {
  if (!isBuiltin(specifier) && !Object.hasOwn(offered, specifier)) {
    try {
      const exports = await nodeImport(specifier);
      files?.noteAll();
      return exports;
    } catch (error) {
      if (!NOT_IMPORTABLE.test(String(codeOf(error)))) throw error;
    }
  }
  const path = specifier.startsWith('file:') ? fileURLToPath(specifier) : specifier;
  const exports = requireModule(path, offered, 'ERR_MODULE_NOT_FOUND');
  if (types.isModuleNamespaceObject(exports)) return exports as Exports;
  // Not a copy: many of Node's exports are getters that load more code or print a warning.
  return new Proxy(Object(exports), {
    get: (target, name) => (name === 'default' && !(name in target) ? exports : target[name]),
    has: (target, name) => name === 'default' || name in target,
  });
}

/** `import.meta.resolve` for programs. */
export function resolveModule(specifier: string): string {
  if (isBuiltin(specifier)) return specifier.replace(/^(node:)?/, 'node:');
  if (/^([./]|\w+:)/.test(specifier)) return new URL(specifier, pathToFileURL(programPath)).href;
  return pathToFileURL(nodeRequire.resolve(specifier)).href;
}

function sdkModule(offered: Exports, name: string): Exports {
  const namespace = offered[name === 'sdk' ? (Object.keys(offered)[0] ?? '') : name] as Exports | undefined;
  const { then: _, ...functions } = namespace ?? {};
  return { ...functions, ...offered, default: namespace };
}
