import type { Class, ClassMethod, ClassProperty, Identifier, Node } from '@babel/types';
import type { Eraser } from './eraser.js';

const MODIFIERS = /\b(?:public|private|protected|readonly|override)\b/g;

export function eraseInClass(node: Class, eraser: Eraser): void {
  if ('abstract' in node && node.abstract) eraser.eraseNext('abstract', node.start);
  if (node.implements?.length) {
    const before = node.superTypeParameters ?? node.superClass ?? node.typeParameters ?? node.id;
    eraser.erase(eraser.next('implements', before?.end ?? node.start), node.body.start);
  }
  for (const member of node.body.body) {
    if (member.type !== 'ClassMethod' || member.kind !== 'constructor') continue;
    const names = member.params.flatMap((param) => {
      if (param.type !== 'TSParameterProperty') return [];
      const { parameter } = param;
      eraser.erase(param.start, parameter.start);
      return ((parameter.type === 'Identifier' ? parameter : parameter.left) as Identifier).name;
    });
    if (names.length === 0) continue;
    eraser.append(Number(node.body.start) + 1, `${names.join(';')};`);
    const at = member.body.body.find(callsSuper)?.end ?? Number(member.body.start) + 1;
    eraser.append(at, `;${names.map((name) => `this.${name} = ${name};`).join('')}`);
  }
}

export function eraseInMember(node: ClassMethod | ClassProperty, eraser: Eraser): void {
  if (node.optional) eraser.eraseNext('?', node.key.end);
  if ('definite' in node && node.definite) eraser.eraseNext('!', node.key.end);
  const start = Number(node.start);
  for (const { 0: word, index } of eraser.source.slice(start, Number(node.key.start)).matchAll(MODIFIERS)) {
    // The modifier may be all that parts this member from a field before it.
    eraser.erase(start + index, start + index + word.length, index === 0 ? ';' : '');
  }
  if (node.type.endsWith('Property') && eraser.source[Number(node.end) - 1] !== ';') eraser.append(node.end, ';');
}

function callsSuper(node: Node): boolean {
  const call = node.type === 'ExpressionStatement' ? node.expression : undefined;
  return call?.type === 'CallExpression' && call.callee.type === 'Super';
}
