import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Bindings } from './bindings.js';
import { importModule, programPath } from './modules.js';
import type { Retained } from './retained.js';
import { liveRun } from './run.js';

/** What a compiled program is called with. It returns this object when it reaches its last line. */
export class Helper {
  /** The value of the last expression. */
  last: unknown;
  /** What the program exported by default. A function is called, unless the program does that. */
  entry: unknown;
  callsEntry = false;

  /** A program assigns to these in place of its top-level declarations. */
  readonly declared = new Proxy(
    {},
    {
      set: (_, name, value) => {
        if (liveRun()) this.retained.initialize(name as string, value);
        return true;
      },
    },
  );

  constructor(
    private readonly bindings: Bindings,
    readonly retained: Retained,
  ) {}

  get meta(): object {
    return { url: pathToFileURL(programPath).href, filename: programPath, dirname: dirname(programPath), main: true };
  }

  async load(specifier: unknown): Promise<object> {
    return importModule(`${specifier}`, this.bindings.offered);
  }

  async take(specifier: string, name: string): Promise<unknown> {
    const exports = await importModule(specifier, this.bindings.offered);
    if (name === '*') return exports;
    if (name in exports) return exports[name];
    // Node finds only those exports of CommonJS that it can read in the source.
    if (name in Object(exports.default)) return (exports.default as typeof exports)[name];
    throw new SyntaxError(`The module ${JSON.stringify(specifier)} has no export named ${name}.`);
  }

  strictly(value: object): object {
    return this.bindings.strictly(value);
  }
}
