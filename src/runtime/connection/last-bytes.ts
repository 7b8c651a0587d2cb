import type { Socket } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { atMost } from '../../core/async.js';

// With full access, a process that the program started may still hold the streams.
const DRAIN_MS = 500;

/** Resolves when what a worker wrote before it exited has been read. */
export async function readToEnd(streams: readonly Socket[]): Promise<void> {
  const open = streams.filter((stream) => !stream.closed);
  await atMost(DRAIN_MS, Promise.all(open.map((stream) => new Promise((resolve) => stream.once('close', resolve)))));
  // In a host that has stood still, timers fire before any socket is read, and the result would be lost.
  if (open.some((stream) => !stream.closed)) await setImmediate();
}
