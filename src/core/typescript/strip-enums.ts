import type { Node, TSEnumDeclaration, TSEnumMember } from '@babel/types';
import { HELPER } from './draft.js';
import type { Eraser } from './eraser.js';

const [ENUM, VALUE] = [`${HELPER}enum`, `${HELPER}value`];

/** An enum becomes an object and a block that fills it. A second one of the same name adds to the first. */
export function rewriteEnums(statements: Node[], eraser: Eraser): void {
  const earlier = new Map<string, string[]>();
  for (const statement of statements) {
    const node = statement.type === 'ExportNamedDeclaration' ? statement.declaration : statement;
    if (node?.type !== 'TSEnumDeclaration' || node.declare) continue;
    const keys = earlier.get(node.id.name);
    rewriteEnum(node, statement.start, keys, eraser);
    earlier.set(node.id.name, [...(keys ?? []), ...node.members.map(keyOf)]);
  }
}

function rewriteEnum(
  node: TSEnumDeclaration,
  opening: Node['start'],
  earlier: string[] | undefined,
  eraser: Eraser,
): void {
  const { name } = node.id;
  // Only a name that a later member may use gets a constant, since others may be reserved words.
  const used = new Set(node.members.flatMap(({ initializer }) => namesIn(initializer)));
  let text = `${earlier ? '' : `let ${name} = {};`} { const ${ENUM} = ${name}; let ${VALUE} = -1;`;
  text += `const { ${earlier?.filter((key) => used.has(key)) ?? ''} } = ${ENUM};`;
  let from = opening;
  for (const member of node.members) {
    const { initializer, start, end } = member;
    const key = keyOf(member);
    const quoted = JSON.stringify(key);
    eraser.erase(from, start, text);
    eraser.erase(
      start,
      initializer?.start ?? end,
      `${ENUM}[${quoted}] = ${initializer ? `${VALUE} = ` : `++${VALUE}`}`,
    );
    text = `; if (typeof ${VALUE} !== 'string') ${ENUM}[${VALUE}] = ${quoted};`;
    if (used.has(key) && key !== name) text += `const ${key} = ${VALUE};`;
    from = end;
  }
  eraser.erase(from, node.end, `${text}}`);
}

function keyOf({ id }: TSEnumMember): string {
  return id.type === 'Identifier' ? id.name : id.value;
}

function namesIn(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  const node = value as Node;
  if (node.type === 'Identifier') return [node.name];
  return node.type === 'MemberExpression' && !node.computed
    ? namesIn(node.object)
    : Object.values(node).flatMap(namesIn);
}
