import type { AnyNode, ImportDeclaration, Program } from 'acorn';
import { type Draft, HELPER } from './draft.js';

/** Turns imports into calls and drops exports. Returns the statements that are left. */
export function rewriteModuleSyntax({ body }: Program, draft: Draft, keep: boolean): AnyNode[] {
  let leading = true;
  return body.flatMap((node): AnyNode[] => {
    leading &&= node.type === 'ImportDeclaration';
    if (node.type === 'ImportDeclaration') {
      // Where it can stay, its failure has the right line.
      const statement = importStatement(node, draft, keep);
      draft.replace(node.start, node.end, leading ? statement : ';');
      if (!leading) draft.hoist(statement);
      return [];
    }
    if (!node.type.startsWith('Export')) return [node];
    const declaration = 'declaration' in node ? node.declaration : undefined;
    if (
      node.type === 'ExportDefaultDeclaration' &&
      !(node.declaration.type.endsWith('Declaration') && isNamed(node.declaration))
    ) {
      draft.replace(node.start, node.start + 'export'.length, '');
      draft.replaceWord('default', node.start, `${HELPER}.entry =`);
      draft.wrapStatement(node, '', '');
      return [];
    }
    draft.replace(node.start, declaration?.start ?? node.end, ';');
    return declaration ? [declaration] : [];
  });
}

function isNamed(node: AnyNode): boolean {
  return 'id' in node && node.id != null;
}

function importStatement({ source, specifiers }: ImportDeclaration, draft: Draft, keep: boolean): string {
  const wanted = specifiers.map((specifier) => {
    if (specifier.type !== 'ImportSpecifier') return specifier.type === 'ImportDefaultSpecifier' ? 'default' : '*';
    return specifier.imported.type === 'Identifier' ? specifier.imported.name : specifier.imported.value;
  });
  const names = specifiers.map(({ local }) => local.name);
  if (keep) for (const name of names) draft.declare(name);
  const values = `await ${HELPER}.take(${JSON.stringify(source.value)}, ${JSON.stringify(wanted)})`;
  return `${keep ? '' : 'const '}[${names}] = ${values};`;
}
