import { isAscii } from 'node:buffer';
import { gapNotice } from '../../core/gap.js';

/** Text, or the number of an image. */
export type Piece = Buffer | number;

export function continuesCharacter(byte = 0): boolean {
  return (byte & 0xc0) === 0x80;
}

/** The end of some output: its last bytes, and all its images. */
export class Tail {
  readonly #earlierImages: number[] = [];
  #pieces: Piece[] = [];
  #bytes = 0;
  #droppedChars = 0;

  constructor(private readonly maxBytes: number) {}

  push(piece: Piece): void {
    this.#pieces.push(piece);
    if (typeof piece !== 'number') this.#bytes += piece.length;
    // Trimming at every write would take quadratic time.
    if (this.#bytes > 2 * this.maxBytes) this.#trim();
  }

  finish(): Piece[] {
    this.#trim();
    const gap = this.#droppedChars > 0 ? [Buffer.from(gapNotice(this.#droppedChars))] : [];
    return [...gap, ...this.#earlierImages, ...this.#pieces];
  }

  #trim(): void {
    let excess = this.#bytes - this.maxBytes;
    if (excess <= 0) return;
    const kept: Piece[] = [];
    for (const piece of this.#pieces) {
      if (kept.length > 0) kept.push(piece);
      else if (typeof piece === 'number') this.#earlierImages.push(piece);
      else {
        let cut = Math.min(Math.max(excess, 0), piece.length);
        while (continuesCharacter(piece[cut])) cut++;
        this.#droppedChars += countChars(piece.subarray(0, cut));
        this.#bytes -= cut;
        excess -= cut;
        if (cut < piece.length) kept.push(piece.subarray(cut));
      }
    }
    this.#pieces = kept;
  }
}

/** In UTF-16 units, wherever the bytes were cut. */
function countChars(bytes: Buffer): number {
  if (isAscii(bytes)) return bytes.length;
  let count = 0;
  for (let at = 0; at < bytes.length; at++) {
    if (!continuesCharacter(bytes[at])) count += (bytes[at] as number) >= 0xf0 ? 2 : 1;
  }
  return count;
}
