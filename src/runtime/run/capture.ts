import { StringDecoder } from 'node:string_decoder';
import type { Content, ImageContent } from '../../core/content.js';
import type { PtcRunResult } from '../../core/runtime.js';
import { continuesCharacter, type Piece, Tail } from './tail.js';

/** What an image counts for against the output limit. It bounds their number, not their size. */
const IMAGE_COST_BYTES = 4096;
/** Where the output limit ends no run, this bounds how often images are shown. */
const MAX_SHOWINGS = 1000;

/** One run's output, in order and within its limit. */
export class Capture {
  readonly #head: Piece[] = [];
  readonly #notes: string[] = [];
  readonly #decoder = new StringDecoder();
  #tail: Tail | undefined;
  #headBytes = 0;
  #streamedBytes = 0;
  #showings = 0;
  #lineIsOpen = false;
  #muted = false;
  #showsLastExpression = true;
  remainingBytes: number;

  /** Without `onOverflow`, output past the limit keeps its head and its tail. */
  constructor(
    private readonly maxBytes: number,
    private readonly onOverflow: (() => void) | undefined,
    private readonly onText?: (text: string) => void,
  ) {
    this.remainingBytes = maxBytes;
  }

  /** An initializer's last expression is never shown. */
  startProgram(isInitializer: boolean): void {
    this.#muted = false;
    this.#showsLastExpression = !isInitializer;
  }

  text(bytes: Buffer): void {
    if (this.#muted) return;
    this.#showsLastExpression = false;
    this.#append(bytes);
  }

  #append(bytes: Buffer): void {
    const room = this.onOverflow ? this.remainingBytes : Math.ceil(this.maxBytes / 2) - this.#headBytes;
    const head = leading(bytes, this.#tail ? 0 : room, !this.onOverflow && !this.#tail);
    if (head.length > 0) this.#head.push(head);
    this.#headBytes += head.length;
    if (head.length < bytes.length && !this.onOverflow) {
      this.#tail ??= new Tail(Math.max(0, this.maxBytes - this.#headBytes));
      this.#tail.push(bytes.subarray(head.length));
    }
    this.#lineIsOpen = bytes.at(-1) !== 0x0a;
    if (this.onText && this.#streamedBytes < this.maxBytes) {
      this.#stream(this.#decoder.write(this.onOverflow ? head : bytes));
      this.#streamedBytes += bytes.length;
    }
    this.spend(bytes.length);
  }

  #stream(text: string): void {
    if (text !== '') this.onText?.(text);
  }

  /** Its bytes travel apart from the output, and may come later. */
  image(id: number): void {
    if (this.#muted) return;
    this.#showsLastExpression = this.#lineIsOpen = false;
    if (this.onOverflow ? this.spend(IMAGE_COST_BYTES) : ++this.#showings <= MAX_SHOWINGS)
      (this.#tail ?? this.#head).push(id);
  }

  /** What follows is the last expression, which is shown only if nothing else was. */
  startLastExpression(): void {
    this.#muted = !this.#showsLastExpression;
  }

  /** A line from the runtime, after whatever the program showed. */
  note(text: string): void {
    this.#notes.push(text);
    this.#append(Buffer.from(`${this.#lineIsOpen ? '\n' : ''}${text}\n`));
  }

  /** Counts bytes against the limit, and returns whether they fit. */
  spend(bytes: number): boolean {
    if (!this.onOverflow) return true;
    const fits = bytes <= this.remainingBytes;
    this.remainingBytes = Math.max(0, this.remainingBytes - bytes);
    if (!fits) this.onOverflow();
    return fits;
  }

  finish(images: ReadonlyMap<number, ImageContent>): Pick<PtcRunResult, 'output' | 'logs' | 'notes'> {
    if (this.#showings > MAX_SHOWINGS) this.note(`Note: images were left out after the first ${MAX_SHOWINGS}.`);
    if (this.#streamedBytes < this.maxBytes) this.#stream(this.#decoder.end());
    const parts: (Buffer[] | ImageContent)[] = [];
    for (const piece of this.#tail ? this.#head.concat(this.#tail.finish()) : this.#head) {
      const last = parts.at(-1);
      const image = typeof piece === 'number' && images.get(piece);
      if (image) parts.push({ ...image });
      else if (typeof piece === 'number') continue;
      else if (Array.isArray(last)) last.push(piece);
      else parts.push([piece]);
    }
    const output = parts.map(
      (part): Content => (Array.isArray(part) ? { type: 'text', text: Buffer.concat(part).toString() } : part),
    );
    const logs = linesOf(output);
    return this.#notes.length > 0 ? { output, logs, notes: this.#notes } : { output, logs };
  }
}

export function linesOf(output: readonly Content[]): string[] {
  return output.flatMap((part) => (part.type === 'text' ? part.text.replace(/\r?\n$/, '').split(/\r?\n/) : []));
}

/** The first bytes, up to the character in which `count` falls, or with `roundsUp` through it. */
function leading(bytes: Buffer, count: number, roundsUp: boolean): Buffer {
  if (count >= bytes.length) return bytes;
  let end = Math.max(0, count);
  // No character is longer than four bytes, whatever a program writes.
  if (roundsUp) while (end < count + 3 && continuesCharacter(bytes[end])) end++;
  else while (end > 0 && continuesCharacter(bytes[end])) end--;
  return bytes.subarray(0, end);
}
