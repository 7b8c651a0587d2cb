import { StringDecoder } from 'node:string_decoder';
import type { Content, ImageContent } from '../../core/content.js';
import type { PtcRunResult } from '../../core/runtime.js';

/** What an image counts for against the output limit. It bounds their number, not their size. */
const IMAGE_COST_BYTES = 4096;

/** One run's output, in order and within its limit. */
export class Capture {
  readonly #parts: (Buffer[] | ImageContent)[] = [];
  readonly #notes: string[] = [];
  readonly #decoder = new StringDecoder();
  #muted = false;
  #showsLastExpression = true;
  remainingBytes: number;

  constructor(
    maxBytes: number,
    private readonly onOverflow: () => void,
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
    let kept = Math.min(bytes.length, this.remainingBytes);
    while (kept > 0 && ((bytes[kept] ?? 0) & 0xc0) === 0x80) kept--;
    const last = this.#parts.at(-1);
    if (kept > 0 && Array.isArray(last)) last.push(bytes.subarray(0, kept));
    else if (kept > 0) this.#parts.push([bytes.subarray(0, kept)]);
    if (this.onText) this.#stream(this.#decoder.write(bytes.subarray(0, kept)));
    this.spend(bytes.length);
  }

  #stream(text: string): void {
    if (text !== '') this.onText?.(text);
  }

  image(load: () => ImageContent): void {
    if (this.#muted) return;
    this.#showsLastExpression = false;
    if (this.spend(IMAGE_COST_BYTES)) this.#parts.push(load());
  }

  /** What follows is the last expression, which is shown only if nothing else was. */
  startLastExpression(): void {
    this.#muted = !this.#showsLastExpression;
  }

  /** A line from the runtime, after whatever the program showed. */
  note(text: string): void {
    const last = this.#parts.at(-1);
    const open = Array.isArray(last) && last.at(-1)?.at(-1) !== 0x0a;
    this.#notes.push(text);
    this.#append(Buffer.from(`${open ? '\n' : ''}${text}\n`));
  }

  /** Counts bytes against the limit, and returns whether they fit. */
  spend(bytes: number): boolean {
    const fits = bytes <= this.remainingBytes;
    this.remainingBytes = Math.max(0, this.remainingBytes - bytes);
    if (!fits) this.onOverflow();
    return fits;
  }

  finish(): Pick<PtcRunResult, 'output' | 'logs' | 'notes'> {
    this.#stream(this.#decoder.end());
    const output = this.#parts.map(
      (part): Content => (Array.isArray(part) ? { type: 'text', text: Buffer.concat(part).toString() } : part),
    );
    const logs = output.flatMap((part) => (part.type === 'text' ? part.text.replace(/\r?\n$/, '').split(/\r?\n/) : []));
    return this.#notes.length > 0 ? { output, logs, notes: this.#notes } : { output, logs };
  }
}
