import type { AnyNode, Identifier, Pattern, VariableDeclaration } from 'acorn';
import { recursive, simple } from 'acorn-walk';
import type { DeclarationKind } from '../protocol/compiled.js';
import { type Draft, HELPER } from './draft.js';
import { isFunction } from './flow.js';

/** Whether a top-level name must stay off the global object, which has a property of that name or is asked for one. */
export type Hides = (name: string) => boolean;

/**
 * Makes top-level names outlive the program. Most become globals, so that older functions see them when they are
 * declared again. The rest stay the program's own, and are shared through accessors.
 */
export function retainDeclarations(statements: AnyNode[], draft: Draft, hides: Hides): void {
  for (const node of statements) {
    if (node.type === 'FunctionDeclaration' && node.id) draft.share(node.id.name, 'function', hides(node.id.name));
    else if (node.type === 'ClassDeclaration' && node.id) {
      const { name } = node.id;
      if (hides(name)) draft.share(name, 'let', true);
      else draft.wrap(node.start, node.end, `${draft.declare(name, 'let')} = `, ';');
    } else if (node.type === 'VariableDeclaration') retain(node, draft, hides, true);
    else retainNestedVars(node, draft, hides);
  }
}

/** A `var` in a top-level block or loop is a top-level name too. */
function retainNestedVars(statement: AnyNode, draft: Draft, hides: Hides): void {
  const loop = (
    node: AnyNode & { body: AnyNode },
    _: undefined,
    visit: (node: AnyNode, _: undefined) => void,
  ): void => {
    const head = node.type === 'ForStatement' ? node.init : 'left' in node ? node.left : undefined;
    if (head?.type === 'VariableDeclaration' && head.kind === 'var') retain(head, draft, hides, false);
    visit(node.body, undefined);
  };
  recursive(statement, undefined, {
    Function() {},
    Class() {},
    Expression() {},
    VariableDeclaration: (node) => node.kind === 'var' && retain(node, draft, hides, true),
    ForStatement: loop,
    ForInStatement: loop,
    ForOfStatement: loop,
  });
}

function retain(node: VariableDeclaration, draft: Draft, hides: Hides, isStatement: boolean): void {
  const { start, kind, declarations } = node;
  if (kind !== 'var' && kind !== 'let' && kind !== 'const') return;
  const targets = declarations.flatMap(({ id, init }) => targetsIn(id, init));
  if (targets.some(({ id }) => hides(id.name))) {
    for (const { id } of targets) draft.share(id.name, kind, hides(id.name));
    return;
  }
  if (
    isStatement &&
    declarations.some(({ id }) => id.type !== 'Identifier') &&
    declarations.every(({ id }) => readsNoOwnName(id))
  )
    return retainByCopies(node, kind, draft);
  draft.replace(start, start + kind.length, '');
  for (const { id, value, isShorthand } of targets) {
    const target = draft.declare(id.name, kind);
    if (kind === 'var') continue;
    draft.replace(id.start, id.end, isShorthand ? `${id.name}: ${target}` : target);
    keepName(id, value, draft);
  }
  for (const { id, init } of declarations) if (!init && kind === 'let') draft.wrap(id.start, id.end, '', ' = void 0');
  if (isStatement) draft.wrapStatement(node, 'void (', ')');
}

/** V8 names the value that a declaration cannot destructure, but not an assignment's. So this one stays a declaration. */
function retainByCopies(node: VariableDeclaration, kind: DeclarationKind, draft: Draft): void {
  draft.replace(node.start, node.start + kind.length, 'let');
  for (const { id: pattern, init, start, end } of node.declarations) {
    const copies = targetsIn(pattern, init).map(({ id, value, isShorthand }) => {
      const [copy, target] = [HELPER + id.start, draft.declare(id.name, kind)];
      draft.replace(id.start, id.end, isShorthand ? `${id.name}: ${copy}` : ` ${copy}`);
      keepName(id, value, draft);
      return `${kind === 'var' ? id.name : target} = ${copy}`;
    });
    if (init || kind !== 'var') draft.wrap(start, end, '', `, {} = [${copies}]`);
  }
  draft.wrap(node.start, node.end, '{', '}');
}

/** Whether a pattern is free of defaults and keys that could read one of its own names. */
function readsNoOwnName(pattern: Pattern): boolean {
  const own = targetsIn(pattern).map(({ id }) => id.name);
  const isHarmless = (node: AnyNode): boolean =>
    node.type === 'Identifier' ? !own.includes(node.name) : /Literal$|^(Array|Object|Unary)Expression$/.test(node.type);
  let isFree = true;
  simple(pattern, { Expression: (node: AnyNode) => (isFree &&= isHarmless(node)) } as object);
  return isFree;
}

/** A function takes its name from a variable or a key, but not from a property that it is assigned to. */
function keepName({ name }: Identifier, value: Target['value'], draft: Draft): void {
  if (value && (isFunction(value) || value.type === 'ClassExpression'))
    draft.wrap(value.start, value.end, `{ ${name}: `, ` }.${name}`);
}

interface Target {
  id: Identifier;
  /** Its initializer or default. */
  value: AnyNode | null | undefined;
  isShorthand: boolean;
}

function targetsIn(pattern: Pattern | null, value?: AnyNode | null, isShorthand = false): Target[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [{ id: pattern, value, isShorthand }];
    case 'ObjectPattern':
      return pattern.properties.flatMap((part) =>
        part.type === 'Property' ? targetsIn(part.value, undefined, part.shorthand) : targetsIn(part),
      );
    case 'ArrayPattern':
      return pattern.elements.flatMap((element) => targetsIn(element));
    case 'RestElement':
      return targetsIn(pattern.argument);
    case 'AssignmentPattern':
      return targetsIn(pattern.left, pattern.right, isShorthand);
    default:
      return [];
  }
}
