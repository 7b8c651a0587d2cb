import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import process from 'node:process';
import { createContext, runInContext } from 'node:vm';
import { resultWithin } from '../../src/core/process/time-limit.js';
import type { Compiled } from '../../src/core/protocol/compiled.js';
import type { ErrorFacts } from '../../src/core/protocol/facts.js';
import type { CompileOptions } from '../../src/core/typescript/compile.js';
import type { Run } from './run.js';

const compilerPath = process.argv[2] as string;
const globals = new Set(Object.getOwnPropertyNames(globalThis));
// A parser backtracks, so a short text can take it for ever. Honest text needs a small part of this processor time.
const LIMIT_MS = { base: 5000, perCharacter: 0.02 };

/** Compiles a program that the host gave up on. A realm of its own keeps the compiler from what programs have changed. */
export function compileHere({ request: { program, name, keep }, targets }: Run): Compiled | ErrorFacts {
  const options: CompileOptions = {
    name,
    keep,
    hasFunction: (space, member) => targets.get(space)?.has(member),
    isGlobal: (word) => globals.has(word),
  };
  const require = createRequire(compilerPath);
  const context = createContext({ module: {}, require, process, Buffer });
  runInContext(`(() => {${readFileSync(compilerPath, 'utf8')}\n})()`, context);
  const { compile, TOO_DEEP } = context.module.exports;
  const limitMs = LIMIT_MS.base + program.length * LIMIT_MS.perCharacter;
  return resultWithin(limitMs, () => compile(program, options)) ?? TOO_DEEP;
}
