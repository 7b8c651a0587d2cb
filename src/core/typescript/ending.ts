import type { AnyNode, Program } from 'acorn';
import { type Draft, HELPER } from './draft.js';
import { isFunction } from './flow.js';

/**
 * Hands the worker the last expression, and the function that the program offers as its entry point.
 * Returns the top-level functions that nothing calls.
 */
export function markEnding(tree: Program, statements: AnyNode[], draft: Draft, uses: Map<string, number[]>): string[] {
  const functions = new Map(statements.flatMap(functionsIn));
  // A function's calls of itself do not start it.
  const usesOf = (name: string): number => {
    const { start = 0, end = 0 } = functions.get(name) ?? {};
    return (uses.get(name) ?? []).filter((at) => at < start || at >= end).length;
  };
  const unused = [...functions.keys()].filter((name) => usesOf(name) === 0);
  const offered = tree.body.find((node) => node.type === 'ExportDefaultDeclaration')?.declaration;
  if (offered?.type === 'FunctionDeclaration' && offered.id && unused.includes(offered.id.name)) {
    const { name } = offered.id;
    draft.wrap(offered.start, offered.end, '', `${HELPER}.entry = ${name};`);
    return unused.filter((other) => other !== name);
  }
  // The program calls it by itself.
  if (offered?.type === 'Identifier' && usesOf(offered.name) > 1) draft.hoist(`${HELPER}.callsEntry = true;`);

  const last = tree.body.findLast((node) => node.type !== 'EmptyStatement');
  if (last?.type !== 'ExpressionStatement') return unused;
  const { expression } = last;
  const isAssignment = expression.type === 'AssignmentExpression';
  if (isFunction(expression) || (isAssignment && isModuleExports(expression.left) && isFunction(expression.right))) {
    draft.wrapStatement(last, `${HELPER}.entry = (`, ')');
  } else if (!isAssignment) draft.wrapStatement(last, `${HELPER}.last = (`, ')');
  return unused;
}

function functionsIn(node: AnyNode): [string, AnyNode][] {
  if (node.type === 'FunctionDeclaration') return node.id ? [[node.id.name, node]] : [];
  if (node.type !== 'VariableDeclaration') return [];
  return node.declarations.flatMap(({ id, init }): [string, AnyNode][] =>
    id.type === 'Identifier' && isFunction(init) ? [[id.name, init]] : [],
  );
}

function isModuleExports(node: AnyNode): boolean {
  return node.type === 'MemberExpression' && node.object.type === 'Identifier' && node.object.name === 'module';
}
