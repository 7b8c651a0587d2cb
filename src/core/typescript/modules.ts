import type { AnyNode, ImportDeclaration, Program } from 'acorn';
import type { Hides } from './declarations.js';
import { type Draft, HELPER } from './draft.js';

interface Usage {
  keep: boolean;
  uses: ReadonlyMap<string, unknown>;
  hides: Hides;
}

/** Turns imports into calls and drops exports. Returns the statements that are left. */
export function rewriteModuleSyntax({ body }: Program, draft: Draft, usage: Usage): AnyNode[] {
  let leading = true;
  return body.flatMap((node): AnyNode[] => {
    leading &&= node.type === 'ImportDeclaration';
    if (node.type === 'ImportDeclaration') {
      // Where it can stay, its failure has the right line.
      const statement = importStatement(node, draft, usage);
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

/** A name that this program does not use may be a type, which no module exports. A later program may want it. */
function importStatement(
  { source, specifiers }: ImportDeclaration,
  draft: Draft,
  { keep, uses, hides }: Usage,
): string {
  const from = JSON.stringify(source.value);
  if (specifiers.length === 0) return `await ${HELPER}.load(${from});`;
  const statements = specifiers.map((specifier) => {
    const { name } = specifier.local;
    const value = `await ${HELPER}.take(${from}, ${JSON.stringify(exportName(specifier))})`;
    if (!keep) return uses.has(name) ? `const ${name} = ${value};` : ';';
    if (!hides(name)) {
      const statement = `${draft.declare(name, 'const')} = ${value};`;
      return uses.has(name) ? statement : `try { ${statement} } catch {}`;
    }
    draft.share(name, 'const', true);
    return `const ${name} = ${value}${uses.has(name) ? '' : `.catch(() => globalThis.${name})`};`;
  });
  return statements.join('');
}

function exportName(specifier: ImportDeclaration['specifiers'][number]): string {
  if (specifier.type !== 'ImportSpecifier') return specifier.type === 'ImportDefaultSpecifier' ? 'default' : '*';
  return specifier.imported.type === 'Identifier' ? specifier.imported.name : String(specifier.imported.value);
}
