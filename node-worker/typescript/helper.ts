import { dirname } from 'node:path';
import process from 'node:process';
import { pathToFileURL } from 'node:url';
import { types } from 'node:util';
import type { Bindings } from './bindings.js';
import { importModule, programPath, resolveModule } from './modules.js';
import type { Retained } from './retained.js';
import { liveRun } from './run.js';

/** What a compiled program is called with. It returns this object when it reaches its last line. */
export class Helper {
  /** The value of the last expression. */
  last: unknown;
  /** What the program exported by default. A function is called, unless the program does that. */
  entry: unknown;
  callsEntry = false;
  #meta: object | undefined;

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
    this.#meta ??= {
      url: pathToFileURL(programPath).href,
      filename: programPath,
      dirname: dirname(programPath),
      main: true,
      resolve: resolveModule,
    };
    return this.#meta;
  }

  /** The last expression, in a list so that no `then` of its own is called. A failed promise counts as unhandled. */
  async lastValue(): Promise<[unknown?]> {
    const { last } = this;
    try {
      return [types.isPromise(last) ? await last : last];
    } catch (reason) {
      if (process.listenerCount('unhandledRejection') === 0) throw reason;
      process.emit('unhandledRejection', reason, last as Promise<unknown>);
      return [];
    }
  }

  /** All that a plain program needs of this. The rest would lead out of its realm. */
  narrowed(): object {
    return new Proxy(Object.create(null), {
      get: (_, name) => (name === 'strictly' ? (value: object) => this.strictly(value) : undefined),
      set: (_, name, value) =>
        ['last', 'entry', 'callsEntry'].includes(name as string) && Reflect.set(this, name, value),
    });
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
