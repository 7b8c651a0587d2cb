import type { AnyNode, Function as FunctionNode, Program } from 'acorn';
import { simple } from 'acorn-walk';
import { type Draft, HELPER } from './draft.js';

const MAY_RACE = /\.\s*(?:race|any)\b|\bAbortSignal\b/;
// See node-worker/typescript/promises.ts. The edits work without it, since a function's source may be run elsewhere.
const RACES = 'globalThis.__races__';
const LAST = `${HELPER}await`;

/**
 * Lets the worker see two links between promises that the engine hides, so that it can tell which timers lost a race.
 * A program that is kept may have its functions raced by a later one. Returns whether this one may race.
 */
export function markWaiters(tree: Program, draft: Draft, keep: boolean): boolean {
  const mayRace = MAY_RACE.test(draft.code);
  if (!mayRace && !keep) return false;
  simple(tree, {
    NewExpression({ callee }) {
      if (callee.type === 'Identifier' && callee.name === 'Promise')
        draft.wrap(callee.start, callee.end, `(${RACES}?.maker(Promise) ?? `, ')');
    },
    Function: (node) => markLastAwait(node, draft),
  });
  return mayRace;
}

/** Finds an `await` after which its function only gives a value or throws. */
function markLastAwait({ async, generator, params, body }: FunctionNode, draft: Draft): void {
  // The worker takes the newest promise for the function's own, so no parameter may run code.
  const isPlain = (param: AnyNode): boolean =>
    param.type === 'AssignmentPattern'
      ? isPlain(param.left) && param.right.type === 'Literal'
      : param.type === 'Identifier';
  if (!async || generator || body.type !== 'BlockStatement' || !params.every(isPlain)) return;
  // What is declared with `using` is disposed of after the last line.
  if (body.body.some((node) => node.type === 'VariableDeclaration' && node.kind.endsWith('using'))) return;
  const last = body.body.findLast((statement) => !isInert(statement));
  if (last?.type !== 'ExpressionStatement' || last.expression.type !== 'AwaitExpression') return;
  const { start, end } = last.expression;
  draft.wrap(start + 'await'.length, end, ` ${LAST}(`, ')');
  draft.wrap(body.start + 1, body.end - 1, `const ${LAST} = ${RACES}?.lastAwait() ?? ((value) => value);`, '');
}

function isInert(node: AnyNode | null | undefined): boolean {
  if (!node) return true;
  switch (node.type) {
    case 'Literal':
    case 'Identifier':
      return true;
    case 'ReturnStatement':
    case 'ThrowStatement':
      return isInert(node.argument);
    case 'BinaryExpression':
      return isInert(node.left) && isInert(node.right);
    case 'TemplateLiteral':
      return node.expressions.every(isInert);
    case 'ArrayExpression':
      return node.elements.every(isInert);
    case 'ObjectExpression':
      return node.properties.every((part) => part.type === 'Property' && !part.computed && isInert(part.value));
    case 'NewExpression':
    case 'CallExpression': {
      // A class of the program's own may do anything.
      const { callee } = node;
      const isError = callee.type === 'Identifier' && /^((Type|Range)?Error|DOMException)$/.test(callee.name);
      return isError && node.arguments.every(isInert);
    }
    default:
      return false;
  }
}
