import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Bindings } from './bindings.js';
import { importModule, programPath } from './modules.js';

/** What a compiled program is called with. It returns this object when it reaches its last line. */
export class Helper {
  /** The value of the last expression. */
  last: unknown;
  /** What the program exported by default. A function is called, unless the program does that. */
  entry: unknown;
  callsEntry = false;

  constructor(private readonly bindings: Bindings) {}

  get meta(): object {
    return { url: pathToFileURL(programPath).href, filename: programPath, dirname: dirname(programPath), main: true };
  }

  load(specifier: unknown): Promise<object> {
    return importModule(String(specifier), this.bindings.offered);
  }

  async take(specifier: string, name: string): Promise<unknown> {
    const exports = await importModule(specifier, this.bindings.offered);
    if (name === '*') return exports;
    if (name in exports) return exports[name];
    throw new SyntaxError(`The module ${JSON.stringify(specifier)} has no export named ${name}.`);
  }

  strictly(value: object): object {
    return this.bindings.strictly(value);
  }

  /** A name keeps the value that it has until the program assigns to it. */
  declare(names: string[]): void {
    for (const name of names) {
      const value = Reflect.get(globalThis, name);
      Object.defineProperty(globalThis, name, { value, writable: true, configurable: true, enumerable: true });
    }
  }

  named(declared: object, value: string): object {
    return Object.defineProperty(declared, 'name', { value });
  }
}
