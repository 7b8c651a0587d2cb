import { writeSync } from 'node:fs';
import { codeOf } from '../src/core/errors.js';

/** What a launcher hands a Node process, beside its standard three. */
export const FRAMES_IN = 3;
export const FRAMES_OUT = 4;

const neverSet = new Int32Array(new SharedArrayBuffer(4));

export function sleep(ms: number): void {
  Atomics.wait(neverSet, 0, 0, ms);
}

/** Returns when the host can have every byte, so that a worker that is killed has lost nothing. */
export function writeAll(descriptor: number, bytes: Uint8Array): void {
  for (let at = 0; at < bytes.length; ) {
    try {
      at += writeSync(descriptor, bytes, at);
    } catch (error) {
      if (codeOf(error) !== 'EAGAIN') throw error;
      sleep(0.05);
    }
  }
}

/** Standard output and error may be two streams, and the host waits for the end of each. */
export function writeToOutputs(bytes: Uint8Array): void {
  for (const descriptor of [1, 2]) {
    try {
      writeAll(descriptor, bytes);
    } catch {
      // The program closed it, which the host sees as its end.
    }
  }
}
