import { type Program, parse } from 'acorn';
import { messageOf } from '../errors.js';
import type { Compiled } from '../protocol/compiled.js';
import { type ErrorFacts, FACT_LIMITS } from '../protocol/facts.js';
import { sliceText } from '../text.js';
import { retainDeclarations } from './declarations.js';
import { Draft, HELPER } from './draft.js';
import { markEnding } from './ending.js';
import { surveyCalls } from './literal-calls.js';
import { rewriteModuleSyntax } from './modules.js';
import { globalsIfPlain } from './plain.js';
import { markWaiters } from './races.js';
import { stripTypes } from './strip.js';
import { type HasFunction, surveyExpressions } from './survey.js';

export interface CompileOptions {
  /** What tracebacks call the program. */
  name: string;
  /** Whether another program follows in its environment. */
  keep: boolean;
  hasFunction: HasFunction;
  /** Whether Node has a global of this name. */
  isGlobal(name: string): boolean;
  /** Called all through the one step whose time can grow exponentially. A throw ends the compilation with an error. */
  onRead?(): void;
}

export const TOO_DEEP: ErrorFacts = {
  type: 'SyntaxError',
  message: 'the program is too deeply nested to parse. Split it.',
  frames: [],
};

// `f<T>(x)` is JavaScript too, where it means two comparisons. The rest only spares a parse that would fail.
const MAY_HAVE_TYPES = /(?<!=)>[ \t]*[(`/\n]|: (?:string|number|any)\b|\b(?:as|interface) /;

/** Makes an async JavaScript function of a TypeScript script, in which no line has moved, or says why it cannot. */
export function compile(source: string, options: CompileOptions): Compiled | ErrorFacts {
  try {
    return rewrite(...toJavaScript(source.replace(/^#!/, '//'), options), options);
  } catch (error) {
    return describe(error, source, options.name);
  }
}

function toJavaScript(source: string, { onRead }: CompileOptions): [code: string, tree: Program] {
  const read = (code: string): [string, Program] => [
    code,
    parse(code, { ecmaVersion: 'latest', sourceType: 'module', allowReturnOutsideFunction: true }),
  ];
  if (MAY_HAVE_TYPES.test(source)) return read(stripTypes(source, onRead));
  try {
    return read(source);
  } catch {
    // It has types, or a mistake that is about to be found again.
    return read(stripTypes(source, onRead));
  }
}

function rewrite(code: string, tree: Program, options: CompileOptions): Compiled {
  const { keep, hasFunction, isGlobal } = options;
  const draft = new Draft(code);
  const { uses, written, onGlobalThis } = surveyExpressions(tree, draft, hasFunction);
  const hides = (name: string): boolean => isGlobal(name) || onGlobalThis.has(name);
  const mayRace = markWaiters(tree, draft, keep);
  const statements = rewriteModuleSyntax(tree, draft, { keep, uses, hides });
  const uncalled = markEnding(tree, statements, draft, uses);
  if (keep) retainDeclarations(statements, draft, hides);
  return {
    code: `(async function (${HELPER}) {'use strict';${draft}\n;return ${HELPER}})`,
    uncalled,
    mayRace,
    declared: draft.declared,
    written: keep ? [...written] : [],
    survey:
      keep || [...uses.keys()].some((name) => hasFunction(name, '') !== undefined)
        ? surveyCalls(tree, code, options)
        : undefined,
    plainWith: keep || mayRace ? undefined : globalsIfPlain(code, tree, uses, isGlobal),
  };
}

function describe(error: unknown, program: string, name: string): ErrorFacts {
  // Babel would have the program's author enable a plugin.
  const text = 'missingPlugin' in Object(error) ? 'Node does not have this syntax.' : messageOf(error);
  const message = sliceText(text.replace(/ \(\d+:\d+\)$/, ''), 0, FACT_LIMITS.messageChars);
  if (error instanceof RangeError || message.startsWith('Not enough stack space')) return TOO_DEEP;
  const line = (error as { loc?: { line: number } }).loc?.line;
  const source = sliceText(program.split('\n', line)[(line ?? 0) - 1]?.trim() ?? '', 0, FACT_LIMITS.sourceChars);
  const syntax = line === undefined ? undefined : { file: `<${name}>`, line, source, count: 1 };
  const cause = message.includes("'await' outside") ? ({ kind: 'await-outside-async' } as const) : undefined;
  return { type: 'SyntaxError', message, frames: [], syntax, cause };
}
