import { readSync } from 'node:fs';
import { HEADER_BYTES, Kind, packFrame } from '../../src/core/protocol/frames.js';
import { FRAMES_IN, FRAMES_OUT, writeAll } from '../descriptors.js';

/**
 * Carries frames for Python, and sends `spent` when this process must serve no other run. A program can read and write
 * frames too, so these also end the process: writing half a frame, which would swallow a later `spent`; forging `ready`;
 * and reading half a frame, whose rest the next run would get.
 */
export class Wire {
  /** Until its first frame Python is starting, and no program has run. */
  #hasStarted = false;
  #isSpent = false;
  #isReadyDue = false;
  #hasOutputEnded = false;
  /** What remains of the frame that Python is reading. */
  #unreadBytes = 0;

  /** Whether the next run would find nothing of the last. */
  get isClean(): boolean {
    return !this.#isSpent && this.#unreadBytes === 0;
  }

  /** Python is as it was before any program, and will now say that it is ready. */
  expectReady(): void {
    this.#isReadyDue = true;
  }

  endOutput(): void {
    this.#hasOutputEnded = true;
  }

  /** Output travels apart from frames, so the host could read what follows a run's end as part of the next run. */
  beforeOutput(): void {
    if (this.#hasOutputEnded) this.spend();
  }

  spend(): void {
    if (!this.#hasStarted || this.#isSpent) return;
    this.#isSpent = true;
    writeAll(FRAMES_OUT, packFrame(Kind.spent));
  }

  read(into: Buffer): number {
    const length = readSync(FRAMES_IN, into);
    const { missingBytes, kinds } = scanFrames(into.subarray(0, length), this.#unreadBytes);
    this.#unreadBytes = missingBytes;
    if (kinds.includes(Kind.run)) this.#hasOutputEnded = false;
    return length;
  }

  write(bytes: Buffer): void {
    const { missingBytes, kinds } = scanFrames(bytes, 0);
    if (missingBytes !== 0 || (kinds.includes(Kind.ready) && !this.#isReadyDue)) this.spend();
    this.#hasStarted = true;
    this.#isReadyDue = false;
    writeAll(FRAMES_OUT, bytes);
  }
}

/** Reads the headers from `start` on. `missingBytes` is what the last frame lacks, or NaN if its header is cut short. */
function scanFrames(bytes: Buffer, start: number): { missingBytes: number; kinds: number[] } {
  const kinds: number[] = [];
  let at = start;
  for (; at + HEADER_BYTES <= bytes.length; at += HEADER_BYTES + bytes.readUInt32LE(at))
    kinds.push(bytes[at + 4] as number);
  return { missingBytes: at >= bytes.length ? at - bytes.length : Number.NaN, kinds };
}
