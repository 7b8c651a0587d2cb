import { readFileSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import required from '../../core/required.cjs';

const files = new Map<string, unknown>();
let folder: string | undefined;

interface PyodideFiles {
  'package.json': { version: string };
  'pyodide-lock.json': { info: { python: string; abi_version: string } };
}

/** The npm package, which no bundle can hold: workers load its WebAssembly from files. */
export function pyodideFolder(): string {
  folder ??= dirname(findManifest());
  return folder;
}

export function pyodideFile<Name extends keyof PyodideFiles>(name: Name): PyodideFiles[Name] {
  if (!files.has(name)) files.set(name, JSON.parse(readFileSync(join(pyodideFolder(), name), 'utf8')));
  return files.get(name) as PyodideFiles[Name];
}

function findManifest(): string {
  // Not imported, because bundlers replace the `createRequire` that they can see.
  const { createRequire } = process.getBuiltinModule('node:module');
  const wanted = required.pyodideVersion();
  // Each bundler keeps only some of these true.
  for (const place of [required.filename, import.meta.url, process.argv[1]]) {
    if (!place || !(isAbsolute(place) || place.startsWith('file:'))) continue;
    try {
      const manifest = createRequire(place).resolve('pyodide/package.json');
      if (JSON.parse(readFileSync(manifest, 'utf8')).version === wanted) return manifest;
    } catch {}
  }
  throw new Error(
    `Python runs on Pyodide here, and pyodide ${wanted} was not found. A bundle cannot hold it: run \`npm install pyodide@${wanted}\` beside the bundle.`,
  );
}
