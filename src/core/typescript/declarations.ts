import type { AnyNode, ForInStatement, ForOfStatement, ForStatement, Pattern, VariableDeclaration } from 'acorn';
import { type RecursiveVisitors, recursive, type WalkerCallback } from 'acorn-walk';
import { type Draft, HELPER } from './draft.js';

/** Makes top-level declarations assign to globals, so that they stay, and may be declared again. */
export function publishDeclarations(statements: AnyNode[], draft: Draft): void {
  const visitors = nestedVars(draft);
  for (const node of statements) {
    if (node.type === 'FunctionDeclaration' && node.id) {
      // Under another name it is still hoisted, and no longer hides the global from older functions.
      const { name, start, end } = node.id;
      draft.declare(name);
      draft.replace(start, end, HELPER + name);
      draft.hoist(`${name} = ${HELPER}.named(${HELPER + name}, ${JSON.stringify(name)});`);
    } else if (node.type === 'ClassDeclaration' && node.id) {
      draft.declare(node.id.name);
      draft.wrap(node.start, node.end, `${node.id.name} = `, ';');
    } else if (node.type === 'VariableDeclaration' && !node.kind.endsWith('using')) {
      assign(node, draft);
      draft.wrapStatement(node, 'void (', ')');
    } else recursive(node, undefined, visitors);
    // It would otherwise add to the enum that it replaces.
    const filled = enumFilledBy(node);
    if (filled) draft.hoist(`${filled} = undefined;`);
  }
}

/** A stripped enum is `var E; (function (E) { ... })(E || (E = {}));`. */
function enumFilledBy(node: AnyNode): string | undefined {
  const call =
    node.type === 'ExpressionStatement' && node.expression.type === 'CallExpression' ? node.expression : undefined;
  const [argument] = call?.callee.type === 'FunctionExpression' ? call.arguments : [];
  const fills = argument?.type === 'LogicalExpression' && argument.right.type === 'AssignmentExpression';
  return fills && argument.left.type === 'Identifier' ? argument.left.name : undefined;
}

/** A `var` in a top-level block or loop is a top-level name too. */
function nestedVars(draft: Draft): RecursiveVisitors<undefined> {
  function loop(node: ForStatement | ForInStatement | ForOfStatement, _: undefined, visit: WalkerCallback<undefined>) {
    const head = node.type === 'ForStatement' ? node.init : node.left;
    if (head?.type === 'VariableDeclaration' && head.kind === 'var') assign(head, draft);
    visit(node.body, undefined);
  }
  return {
    Function() {},
    Class() {},
    VariableDeclaration(node) {
      if (node.kind !== 'var') return;
      assign(node, draft);
      draft.wrapStatement(node, 'void (', ')');
    },
    ForStatement: loop,
    ForInStatement: loop,
    ForOfStatement: loop,
  };
}

function assign({ start, kind, declarations }: VariableDeclaration, draft: Draft): void {
  draft.replace(start, start + kind.length, '');
  for (const { id, init } of declarations) {
    for (const name of boundNames(id)) draft.declare(name);
    if (!init && kind === 'let') draft.wrap(id.start, id.end, '', ' = undefined');
  }
}

function boundNames(pattern: Pattern | null): string[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern.name];
    case 'ObjectPattern':
      return pattern.properties.flatMap((part) => boundNames(part.type === 'Property' ? part.value : part));
    case 'ArrayPattern':
      return pattern.elements.flatMap(boundNames);
    case 'RestElement':
      return boundNames(pattern.argument);
    case 'AssignmentPattern':
      return boundNames(pattern.left);
    default:
      return [];
  }
}
