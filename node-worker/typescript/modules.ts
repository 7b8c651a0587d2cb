import { createRequire, isBuiltin } from 'node:module';
import { join } from 'node:path';
import process from 'node:process';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { types } from 'node:util';
import { codeOf } from '../../src/core/errors.js';

type Exports = Record<string, unknown>;

/** Where the program would be, if it were a file. */
export const programPath = join(process.cwd(), 'program.ts');
const nodeRequire = createRequire(programPath);

/** `require` for programs. An import of the SDK, under any likely name, gives what is there already. */
export function requireModule(specifier: string, offered: Exports): unknown {
  const space = !specifier.startsWith('node:') && Object.hasOwn(offered, specifier) ? specifier : undefined;
  if (space !== undefined && !isBuiltin(space)) return sdkModule(offered, space);
  try {
    return nodeRequire(specifier);
  } catch (error) {
    if (codeOf(error) !== 'MODULE_NOT_FOUND' && codeOf(error) !== 'ERR_ACCESS_DENIED') throw error;
    const name = specifier.replace(/^\W*|\.[cm]?[jt]s$/g, '');
    if (name === 'sdk' || Object.hasOwn(offered, name)) return sdkModule(offered, name);
    throw Object.assign(new Error(`Cannot find module ${JSON.stringify(specifier)}.`), { code: 'MODULE_NOT_FOUND' });
  }
}

export async function importModule(specifier: string, offered: Exports): Promise<Exports> {
  let exports: unknown;
  try {
    exports = requireModule(specifier.startsWith('file:') ? fileURLToPath(specifier) : specifier, offered);
  } catch (error) {
    if (codeOf(error) !== 'ERR_REQUIRE_ASYNC_MODULE' && codeOf(error) !== 'ERR_REQUIRE_ESM') throw error;
    return import(pathToFileURL(nodeRequire.resolve(specifier)).href);
  }
  if (types.isModuleNamespaceObject(exports)) return exports as Exports;
  // Not a copy: many of Node's exports are getters that load more code or print a warning.
  return new Proxy(Object(exports), {
    get: (target, name) => (name === 'default' && !(name in target) ? exports : target[name]),
    has: (target, name) => name === 'default' || name in target,
  });
}

function sdkModule(offered: Exports, name: string): Exports {
  const namespace = offered[name === 'sdk' ? (Object.keys(offered)[0] ?? '') : name] as Exports | undefined;
  const { then: _, ...functions } = namespace ?? {};
  return { ...functions, ...offered, default: namespace };
}
