import { createContext, Script } from 'node:vm';
import { type Program, parse } from 'acorn';
import type { Compiled } from '../../../core/protocol/messages.js';
import { publishDeclarations } from '../../../core/typescript/declarations.js';
import { Draft, HELPER } from '../../../core/typescript/draft.js';
import { markEnding } from '../../../core/typescript/ending.js';
import { rewriteModuleSyntax } from '../../../core/typescript/modules.js';
import { stripTypes } from '../../../core/typescript/strip.js';
import { surveyExpressions } from '../../../core/typescript/survey.js';
import { describeCompileError } from '../../diagnostics/compile-errors.js';
import { Failure } from '../../failure.js';
import type { ProgramFacts } from '../types.js';

// A parser backtracks, so a short text can take it for ever. Only `vm` can interrupt that.
const PARSE_LIMIT_MS = 2000;
const limited = { context: createContext({}), script: new Script('work()') };

/** Makes an async JavaScript function of a TypeScript script. No line moves. */
export function compileTypeScript(source: string, facts: ProgramFacts): Compiled {
  limited.context.work = () => compile(source, facts);
  try {
    return limited.script.runInContext(limited.context, { timeout: PARSE_LIMIT_MS });
  } catch (error) {
    throw new Failure('exception', describeCompileError(error, source, facts.name));
  } finally {
    limited.context.work = undefined;
  }
}

function compile(source: string, facts: ProgramFacts): Compiled {
  const code = stripTypes(source);
  const tree: Program = parse(code, { ecmaVersion: 'latest', sourceType: 'module', allowReturnOutsideFunction: true });
  const draft = new Draft(code);
  const uses = surveyExpressions(tree, draft, facts.bindings);
  const statements = rewriteModuleSyntax(tree, draft, { keep: facts.keep, uses });
  const uncalled = markEnding(tree, statements, draft, uses);
  if (facts.keep) publishDeclarations(statements, draft);
  return { code: `(async (${HELPER}) => {'use strict';${draft}\n;return ${HELPER}})`, uncalled };
}
