import { parse } from '@babel/parser';
import type { Node } from '@babel/types';
import { Eraser } from './eraser.js';
import { eraseInClass, eraseInMember } from './strip-classes.js';
import { rewriteEnums } from './strip-enums.js';

const ENDS_IN_SEMICOLON = /^(Expression|Return|Throw)Statement$|^(Variable|ExportDefault)Declaration$/;

/** JavaScript with every line where it was. Throws an error with a `loc`. */
export function stripTypes(source: string, onRead?: () => void): string {
  const { program } = parse(onRead ? watched(source, onRead) : source, {
    sourceType: 'module',
    plugins: ['typescript', 'explicitResourceManagement'],
    allowReturnOutsideFunction: true,
    allowUndeclaredExports: true,
    createParenthesizedExpressions: true,
    attachComment: false,
    // A mistake in types does not stop a program. One in the JavaScript is found when that is parsed.
    errorRecovery: true,
  });
  const eraser = new Eraser(source);
  visit(program, program, eraser);
  return eraser.toString();
}

/** Babel reads each token through `charCodeAt`, however often it backtracks, and lets any throw but a SyntaxError through. */
function watched(source: string, onRead: () => void): string {
  const charCodeAt = (index: number): number => {
    onRead();
    return source.charCodeAt(index);
  };
  return Object.assign(Object(source), { charCodeAt });
}

function visit(node: Node, parent: Node, eraser: Eraser): void {
  if (/^TSType(Annotation|Parameter\w+)$|^TSExpressionWith/.test(node.type)) return eraser.erase(node.start, node.end);
  if (isOnlyTypes(node)) return eraser.erase(node.start, node.end, ';');
  for (const value of Object.values(node)) {
    if (typeof value !== 'object') continue;
    if (Array.isArray(value)) for (const child of value) child?.type && visit(child, node, eraser);
    else if (value?.type) visit(value, node, eraser);
  }
  eraseIn(node, parent, eraser);
  // Without its last type, a statement might run on into the next line.
  if (eraser.erasedTo !== node.end || !ENDS_IN_SEMICOLON.test(node.type)) return;
  if (!parent.type.startsWith('For') || (parent as { body: Node }).body === node) eraser.append(node.end, ';');
}

function isOnlyTypes(node: Node): boolean {
  if ('declare' in node && node.declare) return true;
  switch (node.type) {
    case 'TSInterfaceDeclaration':
    case 'TSTypeAliasDeclaration':
    case 'TSDeclareFunction':
    case 'TSDeclareMethod':
    case 'TSIndexSignature':
    case 'TSNamespaceExportDeclaration':
      return true;
    case 'ClassProperty':
      return node.abstract === true;
    case 'ImportDeclaration':
    case 'TSImportEqualsDeclaration':
      return node.importKind === 'type';
    case 'ExportAllDeclaration':
      return node.exportKind === 'type';
    case 'ExportNamedDeclaration':
    case 'ExportDefaultDeclaration':
      // Nothing imports a program, and a list of exports may name types.
      return !node.declaration || isOnlyTypes(node.declaration);
    case 'TSModuleBlock':
      return node.body.every((inner) => inner.type === 'EmptyStatement' || isOnlyTypes(inner));
    case 'TSModuleDeclaration':
      if (!node.body || isOnlyTypes(node.body)) return true;
      throw Object.assign(new SyntaxError('A namespace can hold only types here. Use an object.'), {
        loc: node.loc?.start,
      });
    default:
      return false;
  }
}

/** Erases what a node has of its own, once its children are done. */
function eraseIn(node: Node, parent: Node, eraser: Eraser): void {
  if ('params' in node && (node.params[0] as { name?: string })?.name === 'this')
    eraser.eraseItem(node.params[0] as Node);
  switch (node.type) {
    case 'TSAsExpression':
    case 'TSSatisfiesExpression':
      eraser.erase(node.expression.end, node.end);
      // In `a + b as T * c`, the sum comes first.
      if (parent.type === 'BinaryExpression' && parent.left === node) eraser.wrap(node, '(', ')');
      return;
    case 'TSNonNullExpression':
      return eraser.erase(node.expression.end, node.end);
    case 'TSTypeAssertion':
      // A line end after the cast would end a `return`.
      eraser.erase(node.start, node.expression.start, '(');
      return eraser.append(node.end, ')');
    case 'Identifier':
    case 'ArrayPattern':
    case 'ObjectPattern':
      if (node.optional) eraser.eraseLast('?', node.typeAnnotation?.start ?? node.end);
      return;
    case 'VariableDeclarator':
      if (node.definite) eraser.eraseNext('!', node.start);
      return;
    case 'ArrowFunctionExpression':
      // No line may end after `async` or `return`, nor before the arrow.
      if (node.typeParameters) eraser.moveBack('(', node.typeParameters.end, node.typeParameters.start);
      if (node.returnType) eraser.moveBack('=>', node.returnType.end, eraser.last(')', node.returnType.start) + 1);
      return;
    case 'ImportSpecifier':
      if (node.importKind === 'type') eraser.eraseItem(node);
      return;
    case 'TSImportEqualsDeclaration':
      return eraser.erase(node.start, node.id.start, 'const ');
    case 'TSExportAssignment':
      return eraser.erase(node.start, node.expression.start, 'module.exports = ');
    case 'Program':
    case 'BlockStatement':
    case 'StaticBlock':
      return rewriteEnums(node.body, eraser);
    case 'SwitchCase':
      return rewriteEnums(node.consequent, eraser);
    case 'ClassDeclaration':
    case 'ClassExpression':
      return eraseInClass(node, eraser);
    default:
      if (parent.type === 'ClassBody' && 'key' in node) eraseInMember(node as never, eraser);
  }
}
