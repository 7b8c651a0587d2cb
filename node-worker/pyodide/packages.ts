import { readFileSync } from 'node:fs';
import { digestOf, type Wheel } from '../../src/core/protocol/pyodide.js';
import type { Pyodide } from './boot.js';

/** Pyodide's own loader unpacks the wheels, and links their compiled modules. Its lock file must list them. */
export async function loadWheels(pyodide: Pyodide, wheels: readonly Wheel[]): Promise<void> {
  if (wheels.length === 0) return;
  // Pyodide checks no digest under Node, and a program with a wide sandbox could have changed the cache.
  const changed = wheels.find(({ file_name, sha256 }) => digestOf(readFileSync(file_name)) !== sha256);
  if (changed) throw new Error(`${changed.file_name} has changed since the runtime checked it.`);
  const errors: string[] = [];
  await pyodide.loadPackage(
    wheels.map(({ name }) => name),
    { messageCallback() {}, errorCallback: (message) => errors.push(message) },
  );
  if (wheels.some(({ name }) => !(name in pyodide.loadedPackages)))
    throw new Error(errors.join(' ').replaceAll('\n', ' '));
}
