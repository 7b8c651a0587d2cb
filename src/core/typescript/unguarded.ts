// Walks the paths that a program does not guard. A condition guards its branches, and all that follows a `return`,
// `break` or `continue` in them. A `catch` guards its `try`. A loop is no guard: it is taken to turn.
import type { AnyNode, CallExpression, Function as FunctionNode, Identifier, MemberExpression } from 'acorn';
import { base } from 'acorn-walk';
import { headOf, isEmpty, isFunction, mayLeave, nameOf } from './flow.js';

export interface Unguarded {
  names: Set<Identifier>;
  /** The members that the program needs to exist, each with its call if a rejection of that is fatal. */
  members: Map<MemberExpression, CallExpression | undefined>;
}

interface ProgramFacts {
  /** Whether a name has only one value. */
  isBoundOnce(name: string): boolean;
  /** Whether an expression may be a test of whether a name or a tool exists. */
  isProbe(node: AnyNode): boolean;
  /** Whether work that is not awaited may be cut short. */
  mayExit: boolean;
}

const MOST_DEPTH = 20;
/** These methods call the function that they are given for each item. */
const APPLIERS = /^(?:map|flatMap|forEach|filter|reduce|some|every|find|findIndex|findLast|sort|toSorted)$/;

export function findUnguarded(body: AnyNode[], { isBoundOnce, isProbe, mayExit }: ProgramFacts): Unguarded {
  const found: Unguarded = { names: new Set(), members: new Map() };
  const functions = new Map<string | undefined, FunctionNode>();
  const visited = { awaited: new Set<FunctionNode>(), not: new Set<FunctionNode>() };
  /** What each variable began as, then what was pushed to it. */
  const values = new Map<string | undefined, AnyNode[]>();
  /** The collections that began empty, and that only guarded code may have filled. */
  const empty = new Set<string | undefined>();
  /** Whether a promise that the function at hand returns is awaited by its caller. */
  let isReturnAwaited = true;
  let depth = 0;

  function block(nodes: AnyNode[]): boolean {
    for (const node of nodes)
      if (node.type === 'FunctionDeclaration' && node.id && isBoundOnce(node.id.name))
        functions.set(node.id.name, node);
    return nodes.every(statement);
  }

  /** Returns whether the next statement is unguarded too. */
  function statement(node: AnyNode): boolean {
    switch (node.type) {
      case 'BlockStatement':
        return block(node.body);
      case 'ExpressionStatement':
        // A promise that is dropped fails the program when it rejects.
        expression(node.expression, !mayExit);
        return true;
      case 'VariableDeclaration':
        for (const { id, init } of node.declarations) if (init) declare(nameOf(id), init);
        return true;
      case 'ReturnStatement':
      case 'ThrowStatement':
        expression(node.argument, node.type === 'ReturnStatement' && isReturnAwaited);
        return false;
      case 'IfStatement':
        expression(node.test);
        if (node.test.type === 'Literal' && node.test.value) statement(node.consequent);
        break;
      case 'SwitchStatement':
        expression(node.discriminant);
        break;
      case 'ForOfStatement':
      case 'ForInStatement':
        if (!turns(node.right)) break;
        if (node.type === 'ForOfStatement' && node.right.type === 'CallExpression' && !mayLeave(node.body))
          follow(node.right.callee, false, true);
        statement(node.body);
        break;
      case 'ForStatement':
      case 'WhileStatement':
        if ('init' in node && node.init) statement(node.init);
        if (!node.test || turns(node.test)) statement(node.body);
        break;
      case 'DoWhileStatement':
        if (statement(node.body)) expression(node.test);
        break;
      case 'TryStatement':
        if (!node.handler && node.finalizer && !mayLeave(node.finalizer)) statement(node.block);
    }
    return !mayLeave(node);
  }

  function declare(name: string | undefined, value: AnyNode): void {
    expression(value);
    if (name === undefined) return;
    if (value.type !== 'Literal' && isEmpty(value)) empty.add(name);
    if (!isBoundOnce(name)) return;
    if (isFunction(value)) functions.set(name, value);
    else values.set(name, [value]);
  }

  /** Takes what a loop goes through, or its condition. */
  function turns(node: AnyNode): boolean {
    const before = [...empty];
    expression(node);
    if (empty.size === before.length) return !isEmpty(node) && !isProbe(node);
    for (const name of before) empty.add(name);
    return false;
  }

  /** `awaited`: the program fails if this promise rejects. `'each'`: it does if one in this list rejects. */
  function expression(node: AnyNode | null | undefined, awaited: boolean | 'each' = false): void {
    if (!node || isFunction(node) || node.type === 'ClassExpression') return;
    if (node.type === 'Identifier') read(node, awaited);
    else if (node.type === 'AwaitExpression') expression(node.argument, true);
    else if (node.type === 'CallExpression') call(node, awaited);
    else if (node.type === 'ChainExpression') expression(headOf(node.expression));
    else if (node.type === 'LogicalExpression') expression(node.left);
    else if (node.type === 'ConditionalExpression') expression(node.test);
    else if (node.type === 'ArrayExpression' && awaited === 'each')
      for (const item of node.elements) expression(item, true);
    else if (node.type === 'AssignmentExpression') {
      empty.delete(nameOf(node.left));
      if (node.left.type === 'MemberExpression') expression(node.left);
      if (!/^(&&|\|\||\?\?)=$/.test(node.operator)) expression(node.right);
    } else if (node.type !== 'UnaryExpression' || node.operator !== 'typeof') {
      const visitChildren = base[node.type] as (node: AnyNode, state: null, visit: (child: AnyNode) => void) => void;
      visitChildren(node, null, (child) => expression(child));
    }
  }

  function read(node: Identifier, awaited: boolean | 'each'): void {
    found.names.add(node);
    empty.delete(node.name);
    const held = awaited ? values.get(node.name) : undefined;
    if (held === undefined) return;
    values.delete(node.name);
    for (const value of held) expression(value, awaited);
  }

  function call(node: CallExpression, awaited: boolean | 'each'): void {
    const { callee, arguments: given } = node;
    const [first, second] = given;
    const object = callee.type === 'MemberExpression' ? callee.object : undefined;
    const method = (callee.type === 'MemberExpression' && !callee.computed && nameOf(callee.property)) || '';
    const path = `${nameOf(object)}.${method}`;
    const chains = (method === 'then' && given.length === 1) || method === 'finally';
    const held = values.get(nameOf(object));
    // An object that the program wrote out has methods of its own.
    const applies = object && APPLIERS.test(method) && held?.[0]?.type !== 'ObjectExpression';
    const hasItems = applies && turns(object);
    if (chains) expression(object, awaited === true);
    else if (!applies) expression(callee);
    for (const argument of given) expression(argument, path === 'Promise.all' && awaited === true && 'each');
    const member = method === 'raw' ? object : callee;
    if (member?.type === 'MemberExpression')
      found.members.set(member, awaited === true ? node : found.members.get(member));

    if (method === 'push') held?.push({ ...node, type: 'ArrayExpression', elements: given });
    else if (hasItems) follow(first, method === 'forEach' ? !mayExit : awaited === 'each' && method !== 'filter');
    else if (path === 'Array.from') follow(second, awaited === 'each');
    else if (!chains) follow(callee, awaited === true);
    else if (awaited === true) follow(first, true);
  }

  /** `isExhausted`: a loop takes all that the call yields. */
  function follow(callee: AnyNode | undefined, awaited: boolean, isExhausted = false): void {
    const target = isFunction(callee) ? callee : functions.get(nameOf(callee));
    const visits = awaited ? visited.awaited : visited.not;
    if (!target || visits.has(target) || depth === MOST_DEPTH) return;
    if (target.generator ? !isExhausted : target.async && !awaited) return;
    visits.add(target);
    const outer = isReturnAwaited;
    isReturnAwaited = awaited;
    depth++;
    if (target.body.type === 'BlockStatement') statement(target.body);
    else expression(target.body, awaited);
    depth--;
    isReturnAwaited = outer;
  }

  block(body);
  return found;
}
