// Finds what a program is sure to come to, unless it fails first. A branch, a loop that may not turn, a `try` and all
// that follows a possible `return` are left out.
import type { AnyNode, CallExpression, Function as FunctionNode, Identifier, MemberExpression } from 'acorn';
import { base, recursive } from 'acorn-walk';

export interface Certain {
  names: Identifier[];
  /** Calls of a member of some name. One that is `awaited` fails the program if it rejects. */
  calls: { call: CallExpression; callee: MemberExpression; awaited: boolean }[];
}

/** `isBoundOnce` vouches that a function's name means that function. `mayExit`: work that is not awaited may be cut short. */
export function findCertain(body: AnyNode[], isBoundOnce: (name: string) => boolean, mayExit: boolean): Certain {
  const found: Certain = { names: [], calls: [] };
  const functions = new Map<string, FunctionNode>();
  /** Whether a promise that the function at hand returns is awaited by its caller. */
  let isReturnAwaited = true;
  for (const node of body) {
    if (node.type === 'FunctionDeclaration' && node.id) functions.set(node.id.name, node);
    if (node.type !== 'VariableDeclaration') continue;
    for (const { id, init } of node.declarations)
      if (id.type === 'Identifier' && isFunction(init)) functions.set(id.name, init);
  }

  /** Returns whether its end is sure to be reached. */
  function statement(node: AnyNode, inLoop: boolean): boolean {
    switch (node.type) {
      case 'BlockStatement':
        return node.body.every((each) => statement(each, inLoop));
      case 'ExpressionStatement':
        // A promise that is dropped fails the program when it rejects.
        expression(node.expression, !mayExit);
        return true;
      case 'VariableDeclaration':
        for (const { init } of node.declarations) expression(init);
        return true;
      case 'ReturnStatement':
      case 'ThrowStatement':
        expression(node.argument, node.type === 'ReturnStatement' && isReturnAwaited);
        return false;
      case 'IfStatement':
        expression(node.test);
        break;
      case 'SwitchStatement':
        expression(node.discriminant);
        break;
      case 'ForOfStatement':
      case 'ForInStatement':
        expression(node.right);
        if (isFilled(node.right)) statement(node.body, true);
        break;
      case 'ForStatement':
      case 'WhileStatement':
        if ('init' in node && node.init) statement(node.init, false);
        expression(node.test);
        if (!node.test || (node.test.type === 'Literal' && node.test.value === true)) statement(node.body, true);
        break;
      case 'DoWhileStatement':
        statement(node.body, true);
        break;
      case 'TryStatement':
        if (!node.handler && node.finalizer && !mayLeave(node.finalizer, true)) statement(node.block, inLoop);
    }
    return !mayLeave(node, inLoop);
  }

  function expression(node: AnyNode | null | undefined, awaited = false): void {
    if (!node || isFunction(node) || node.type === 'ClassExpression' || node.type === 'ChainExpression') return;
    if (node.type === 'Identifier') found.names.push(node);
    else if (node.type === 'AwaitExpression') expression(node.argument, true);
    else if (node.type === 'CallExpression') call(node, awaited);
    else if (node.type === 'LogicalExpression') expression(node.left);
    else if (node.type === 'ConditionalExpression') expression(node.test);
    else if (node.type === 'AssignmentExpression')
      expression(/^(&&|\|\||\?\?)=$/.test(node.operator) ? null : node.right);
    else if (node.type === 'UnaryExpression' && node.operator === 'typeof') return;
    else {
      const visitChildren = base[node.type] as (
        node: AnyNode,
        state: undefined,
        visit: (child: AnyNode) => void,
      ) => void;
      visitChildren(node, undefined, (child) => expression(child));
    }
  }

  function call(node: CallExpression, awaited: boolean): void {
    const { callee } = node;
    expression(callee);
    const [list] = node.arguments;
    const joins =
      callee.type === 'MemberExpression' && nameOf(callee.object) === 'Promise' && nameOf(callee.property) === 'all';
    if (joins && list?.type === 'ArrayExpression') for (const item of list.elements) expression(item, awaited);
    else for (const argument of node.arguments) expression(argument);
    if (callee.type === 'MemberExpression') found.calls.push({ call: node, callee, awaited });
    const name = nameOf(callee) ?? '';
    const target = isFunction(callee) ? callee : isBoundOnce(name) ? functions.get(name) : undefined;
    if (target === undefined || target.generator || (target.async && !awaited)) return;
    functions.delete(name);
    follow(target, awaited);
  }

  function follow({ body: inner }: FunctionNode, awaited: boolean): void {
    const outer = isReturnAwaited;
    isReturnAwaited = awaited;
    if (inner.type === 'BlockStatement') statement(inner, false);
    else expression(inner, awaited);
    isReturnAwaited = outer;
  }

  body.every((node) => statement(node, false));
  return found;
}

export function nameOf(node: AnyNode): string | undefined {
  return node.type === 'Identifier' ? node.name : undefined;
}

function isFunction(node: AnyNode | null | undefined): node is FunctionNode & AnyNode {
  return node?.type === 'FunctionExpression' || node?.type === 'ArrowFunctionExpression';
}

function isFilled(node: AnyNode): boolean {
  return node.type === 'ArrayExpression' && node.elements.some((item) => item && item.type !== 'SpreadElement');
}

function mayLeave(node: AnyNode, inLoop: boolean): boolean {
  let leaves = false;
  const jump = (): void => {
    leaves ||= inLoop;
  };
  const leave = (): void => {
    leaves = true;
  };
  const skip = (): void => {};
  recursive(node, undefined, {
    Function: skip,
    Expression: skip,
    ReturnStatement: leave,
    BreakStatement: jump,
    ContinueStatement: jump,
  });
  return leaves;
}
