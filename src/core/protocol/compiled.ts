import type { Survey } from './survey.js';

/** A class is a `let`, and an import is a `const`. */
export type DeclarationKind = 'const' | 'let' | 'var' | 'function';

/** A TypeScript program, ready to run. */
export interface Compiled {
  /** A JavaScript function expression, each of whose lines is where the program has it. */
  code: string;
  /** Top-level functions that nothing refers to. */
  uncalled: string[];
  /** Whether it may race promises. */
  mayRace: boolean;
  /** The top-level names that are to be retained. The code itself declares and hands over those that are `shared`. */
  declared: [name: string, kind: DeclarationKind | 'shared'][];
  /** If state is retained, the names that it assigns to, in any scope. */
  written: string[];
  /** For the check, if the program can make calls. Its names may yet be globals of the worker's. */
  survey?: Survey;
  /** Set if it is a plain program, provided that these globals are the host's bindings. */
  plainWith?: string[];
}
