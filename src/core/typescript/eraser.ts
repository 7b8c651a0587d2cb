import type { Node } from '@babel/types';
import MagicString from 'magic-string';

/** Babel's types allow for nodes that were never parsed, and so have no position. */
type Position = number | null | undefined;

const TRIVIA = /(?:\s|\/\/.*|\/\*[\s\S]*?\*\/)*/y;

/** Puts spaces in the place of TypeScript's syntax. */
export class Eraser {
  /** Where the last erasure ends. */
  erasedTo: Position;
  readonly #text: MagicString;

  constructor(readonly source: string) {
    this.#text = new MagicString(source);
  }

  /** Leaves `text` at the start of the gap. */
  erase(start: Position, end: Position, text = ''): void {
    const gap = this.source.slice(Number(start), Number(end));
    if (gap === '') return this.append(start, text);
    this.#text.update(Number(start), Number(end), text + gap.replace(/[^\n]+/g, (part) => ' '.repeat(part.length)));
    this.erasedTo = end;
  }

  /** Erases an item of a list, with its comma. */
  eraseItem({ start, end }: Node): void {
    const next = this.skip(end);
    this.erase(start, this.source[next] === ',' ? next + 1 : end);
  }

  eraseNext(word: string, from: Position): void {
    const at = this.next(word, from);
    this.erase(at, at + word.length);
  }

  eraseLast(word: string, before: Position): void {
    this.eraseNext(word, this.last(word, before));
  }

  /** Moves the next `word` to an earlier place. */
  moveBack(word: string, from: Position, to: Position): void {
    this.eraseNext(word, from);
    this.append(to, word);
  }

  append(at: Position, text: string): void {
    this.#text.appendLeft(Number(at), text);
  }

  wrap({ start, end }: Node, before: string, after: string): void {
    this.#text.prependRight(Number(start), before).appendLeft(Number(end), after);
  }

  /** Where a word next starts, outside comments. No string may lie on the way. */
  next(word: string, from: Position): number {
    let at = this.skip(from);
    while (at < this.source.length && !this.source.startsWith(word, at)) at = this.skip(at + 1);
    return at;
  }

  last(word: string, before: Position): number {
    return this.source.lastIndexOf(word, Number(before) - 1);
  }

  /** Where the next token starts. */
  skip(from: Position): number {
    TRIVIA.lastIndex = Number(from);
    TRIVIA.test(this.source);
    return TRIVIA.lastIndex;
  }

  toString(): string {
    return this.#text.toString();
  }
}
