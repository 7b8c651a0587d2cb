import type { Node } from 'acorn';
import MagicString from 'magic-string';
import type { Compiled, DeclarationKind } from '../protocol/compiled.js';

/** The compiled function's one parameter. node-worker/typescript/helper.ts has its members. */
export const HELPER = '__polyptc__';

/** Edits JavaScript without moving a line. */
export class Draft {
  readonly #text: MagicString;
  readonly #declared = new Map<string, DeclarationKind | 'shared'>();
  #shares = '';
  #prelude = '';

  constructor(readonly code: string) {
    this.#text = new MagicString(code);
  }

  replace(start: number, end: number, text: string): void {
    this.#text.update(start, end, text + this.code.slice(start, end).replace(/[^\n]/g, ''));
  }

  /** Replaces the first `word` from a position on. */
  replaceWord(word: string, from: number, text: string): void {
    const start = this.code.indexOf(word, from);
    this.replace(start, start + word.length, text);
  }

  /** Goes around the edits that were made before. */
  wrap(start: number, end: number, before: string, after: string): void {
    this.#text.prependRight(start, before).appendLeft(end, after);
  }

  /** Wraps a statement short of its semicolon, and gives it one if it has none. */
  wrapStatement({ start, end }: Node, before: string, after: string): void {
    if (this.code[end - 1] === ';') this.wrap(start, end - 1, before, after);
    else this.wrap(start, end, before, `${after};`);
  }

  /** Adds a statement ahead of the program, on its first line. */
  hoist(statement: string): void {
    this.#prelude += statement;
  }

  /** Makes a name a global. Returns what the program assigns to in place of its declaration. */
  declare(name: string, kind: DeclarationKind): string {
    if (!this.#declared.has(name)) this.#declared.set(name, kind);
    return `${HELPER}.declared.${name}`;
  }

  /** Lets later programs reach a name that this one declares in the ordinary way. */
  share(name: string, kind: DeclarationKind, hidden: boolean): void {
    this.#declared.set(name, 'shared');
    this.#shares += `${HELPER}.retained.share("${name}", "${kind}", ${hidden}, () => ${name}, (${HELPER}) => ${name} = ${HELPER});`;
  }

  get declared(): Compiled['declared'] {
    return [...this.#declared];
  }

  toString(): string {
    return this.#shares + this.#prelude + this.#text.toString();
  }
}
