import { readSync } from 'node:fs';
import { HEADER_BYTES, Kind, packFrame } from '../../src/core/protocol/frames.js';
import { FRAMES_IN, FRAMES_OUT, writeAll } from '../descriptors.js';

/**
 * Carries frames for Python, and tells the host when this process must serve no other run. A program can read and write
 * frames too. So it is kept from hiding that news inside a frame, from forging `ready`, and from leaving half a frame unread.
 */
export class Wire {
  #isWatching = false;
  #isSpent = false;
  #isGreetingDue = false;
  #unreadBytes = 0;

  /** Whether the next run would find nothing of the last. */
  get isClean(): boolean {
    return !this.#isSpent && this.#unreadBytes === 0;
  }

  /** Python is as it was before any program, and will now say that it is ready. */
  expectGreeting(): void {
    this.#isGreetingDue = true;
  }

  spend(): void {
    if (!this.#isWatching || this.#isSpent) return;
    this.#isSpent = true;
    writeAll(FRAMES_OUT, packFrame(Kind.spent));
  }

  read(into: Buffer): number {
    const length = readSync(FRAMES_IN, into);
    this.#unreadBytes = walk(into.subarray(0, length), this.#unreadBytes).missingBytes;
    return length;
  }

  write(bytes: Buffer): void {
    const { missingBytes, hasReady } = walk(bytes, 0);
    if (missingBytes !== 0 || (hasReady && !this.#isGreetingDue)) this.spend();
    this.#isWatching = true;
    this.#isGreetingDue = false;
    writeAll(FRAMES_OUT, bytes);
  }
}

/** Goes through the frames from `start` on. What the last one lacks is NaN if not even its header is whole. */
function walk(bytes: Buffer, start: number): { missingBytes: number; hasReady: boolean } {
  let [at, hasReady] = [start, false];
  for (; at + HEADER_BYTES <= bytes.length; at += HEADER_BYTES + bytes.readUInt32LE(at))
    hasReady ||= bytes[at + 4] === Kind.ready;
  return { missingBytes: at >= bytes.length ? at - bytes.length : Number.NaN, hasReady };
}
