import type { CallExpression, Program } from 'acorn';
import { simple } from 'acorn-walk';
import type { BindingNamespace } from '../runtime.js';
import { type Draft, HELPER } from './draft.js';

/** One pass over every expression: finds where each name is used, and hands some forms to the helper. */
export function surveyExpressions(tree: Program, draft: Draft, bindings: readonly BindingNamespace[]) {
  const uses = new Map<string, number[]>();
  simple(tree, {
    Identifier({ name, start }) {
      if (!uses.get(name)?.push(start)) uses.set(name, [start]);
    },
    ImportExpression: ({ start }) => draft.replace(start, start + 'import'.length, `${HELPER}.load`),
    MetaProperty({ meta, start, end }) {
      if (meta.name === 'import') draft.replace(start, end, `${HELPER}.meta`);
    },
    CallExpression: (call) => explainUnknownFunction(call, draft, bindings),
  });
  return uses;
}

/** Reading a name that a namespace lacks gives undefined, as a test for it expects. A call says more. */
function explainUnknownFunction(
  { callee, optional }: CallExpression,
  draft: Draft,
  bindings: readonly BindingNamespace[],
) {
  if (optional || callee.type !== 'MemberExpression' || callee.object.type !== 'Identifier') return;
  const { object, property, computed } = callee;
  const namespace = bindings.find(({ global }) => global === object.name);
  if (namespace === undefined) return;
  if (!computed && property.type === 'Identifier' && Object.hasOwn(namespace.functions, property.name)) return;
  if (property.type === 'Literal' && Object.hasOwn(namespace.functions, String(property.value))) return;
  draft.replace(object.start, object.end, `${HELPER}.strictly(${object.name})`);
}
