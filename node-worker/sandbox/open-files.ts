import fs from 'node:fs';
import { denial } from './denial.js';
import { rethrow } from './guard.js';

const CHANGES = ['chmod', 'chown', 'utimes'];

/** A file that was opened for reading could have its mode, its owner or its times changed through its descriptor. */
export function withholdChangesToOpenFiles(): void {
  for (const name of CHANGES.flatMap((change) => [`f${change}`, `f${change}Sync`]))
    Reflect.set(fs, name, (...args: unknown[]) => rethrow(denial(name), args));

  // Node does not export the class of a file handle.
  const { open } = fs.promises;
  fs.promises.open = async (...args) => {
    const handle = await open(...args);
    for (const name of CHANGES) Object.getPrototypeOf(handle)[name] = () => Promise.reject(denial(`f${name}`));
    return handle;
  };
}
