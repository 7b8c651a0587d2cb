import type { AnyNode, CallExpression, Program } from 'acorn';
import { recursive, simple } from 'acorn-walk';
import { type Draft, HELPER } from './draft.js';

/** Whether a namespace has a function. It gives nothing if there is no such namespace. */
export type HasFunction = (namespace: string, name: string) => boolean | undefined;

/** One pass over every expression: finds how each name is used, in any scope, and hands some forms to the helper. */
export function surveyExpressions(tree: Program, draft: Draft, hasFunction: HasFunction) {
  const uses = new Map<string, number[]>();
  const written = new Set<string>();
  /** The properties of the global object that the program names. */
  const onGlobalThis = new Set<string | undefined>();
  const write = (target: AnyNode): void => {
    if (target.type === 'Identifier') written.add(target.name);
    else if (target.type.endsWith('Pattern'))
      recursive(target, undefined, { Expression() {}, VariablePattern: write } as object);
  };
  simple(tree, {
    Identifier({ name, start }) {
      if (!uses.get(name)?.push(start)) uses.set(name, [start]);
    },
    AssignmentExpression: ({ left }) => write(left),
    UpdateExpression: ({ argument }) => write(argument),
    ForInStatement: ({ left }) => write(left),
    ForOfStatement: ({ left }) => write(left),
    MemberExpression: ({ object, property }) => isGlobalThis(object) && onGlobalThis.add(keyOf(property)),
    BinaryExpression: ({ left, right }) => isGlobalThis(right) && onGlobalThis.add(keyOf(left)),
    VariableDeclarator({ id, init }) {
      if (id.type !== 'ObjectPattern' || !isGlobalThis(init)) return;
      for (const part of id.properties) if (part.type === 'Property') onGlobalThis.add(keyOf(part.key));
    },
    ImportExpression: ({ start }) => draft.replace(start, start + 'import'.length, `${HELPER}.load`),
    MetaProperty({ meta, start, end }) {
      if (meta.name === 'import') draft.replace(start, end, `${HELPER}.meta`);
    },
    CallExpression(call) {
      const [holder, key] = call.arguments;
      if (key && isGlobalThis(holder)) onGlobalThis.add(keyOf(key));
      explainUnknownFunction(call, draft, hasFunction);
    },
  });
  return { uses, written, onGlobalThis };
}

function isGlobalThis(node: AnyNode | null | undefined): boolean {
  return node?.type === 'Identifier' && (node.name === 'globalThis' || node.name === 'global');
}

function keyOf(node: AnyNode): string | undefined {
  if (node.type === 'Literal') return String(node.value);
  return node.type === 'Identifier' ? node.name : undefined;
}

/** Reading a name that a namespace lacks gives undefined, as a test for it expects. A call says more. */
function explainUnknownFunction({ callee, optional }: CallExpression, draft: Draft, hasFunction: HasFunction): void {
  if (optional || callee.type !== 'MemberExpression' || callee.object.type !== 'Identifier') return;
  const { object, property, computed } = callee;
  const isThere = hasFunction(object.name, keyOf(property) ?? '');
  if (isThere === undefined || (isThere && (!computed || property.type === 'Literal'))) return;
  draft.replace(object.start, object.end, `${HELPER}.strictly(${object.name})`);
}
