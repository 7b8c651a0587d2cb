// What one statement or expression does to the flow of a program, as far as its syntax shows.
import type { AnyNode, Function as FunctionNode } from 'acorn';
import { recursive } from 'acorn-walk';

export function nameOf(node: AnyNode | null | undefined): string | undefined {
  return node?.type === 'Identifier' ? node.name : undefined;
}

export function isFunction(node: AnyNode | null | undefined): node is FunctionNode & AnyNode {
  return node?.type === 'FunctionExpression' || node?.type === 'ArrowFunctionExpression';
}

/** Whether a loop over this, or with this condition, never turns. */
export function isEmpty(node: AnyNode): boolean {
  if (node.type === 'ArrayExpression') return node.elements.length === 0;
  if (node.type === 'ObjectExpression') return node.properties.length === 0;
  if (node.type === 'NewExpression') return node.arguments.length === 0;
  if (node.type === 'BinaryExpression')
    return node.operator === '<' && node.right.type === 'Literal' && !node.right.value;
  return node.type === 'Literal' && !node.value;
}

/** What comes before the first `?.` of a chain. */
export function headOf(chain: AnyNode): AnyNode {
  let head = chain;
  for (let node = chain; node.type === 'MemberExpression' || node.type === 'CallExpression'; ) {
    const inner = node.type === 'MemberExpression' ? node.object : node.callee;
    if (node.optional) head = inner;
    node = inner;
  }
  return head;
}

/** Whether the program may go on without what follows this statement. */
export function mayLeave(node: AnyNode): boolean {
  let leaves = false;
  const skip = (): void => {};
  /** The jumps that end inside the statement. */
  type Inner = { break?: true; continue?: true };
  const loop = (inner: AnyNode & { body: AnyNode }, _: Inner, walk: (node: AnyNode, state: Inner) => void): void =>
    walk(inner.body, { break: true, continue: true });
  recursive<Inner>(
    node,
    {},
    {
      Function: skip,
      Expression: skip,
      ForStatement: loop,
      ForInStatement: loop,
      ForOfStatement: loop,
      WhileStatement: loop,
      DoWhileStatement: loop,
      SwitchStatement({ cases }, inner, walk) {
        for (const each of cases.flatMap(({ consequent }) => consequent)) walk(each, { ...inner, break: true });
      },
      ReturnStatement() {
        leaves = true;
      },
      BreakStatement({ label }, inner) {
        leaves ||= Boolean(label) || !inner.break;
      },
      ContinueStatement({ label }, inner) {
        leaves ||= Boolean(label) || !inner.continue;
      },
    },
  );
  return leaves;
}
