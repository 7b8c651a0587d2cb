import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { deferred, ignore } from '../../core/async.js';

const TOKEN_BYTES = 36;
const SILENCE_MS = 5000;

export interface Rendezvous {
  address: string;
  /** A single-use token, and the connection that will open with it. */
  expect(): { token: string; socket: Promise<Socket>; forget(): void };
  close(): void;
}

/** Node cannot hand descriptors to a running Python process, so that process connects to us. */
export async function openRendezvous(root: string): Promise<Rendezvous> {
  const expected = new Map<string, (socket: Socket) => void>();
  // With no buffer of its own, a socket that is paused stops reading at once.
  const server = createServer({ highWaterMark: 0 }, (socket) => {
    const dropIfSilent = (): void => void (socket.bytesRead === 0 && socket.destroy());
    // After a host was busy, timers fire before sockets are read, so the token gets one more turn to arrive.
    const timer = setTimeout(() => setImmediate(dropIfSilent), SILENCE_MS).unref();
    socket.unref().on('error', ignore);
    socket.once('data', (chunk) => {
      clearTimeout(timer);
      const token = chunk.toString('latin1', 0, TOKEN_BYTES);
      const deliver = expected.get(token);
      if (deliver === undefined) return void socket.destroy();
      expected.delete(token);
      socket.pause().unshift(chunk.subarray(TOKEN_BYTES));
      deliver(socket);
    });
  });
  // An abstract name is free of the temporary folder's length. It fills the whole address,
  // because some Node versions pad a shorter one and Python does not.
  const address = process.platform === 'linux' ? `\0polyptc-${randomUUID()}`.padEnd(108, '-') : join(root, 'socket');
  await once(server.listen(address).unref(), 'listening');
  server.on('error', ignore);
  return {
    address,
    expect() {
      const token = randomUUID();
      const { promise, resolve } = deferred<Socket>();
      expected.set(token, resolve);
      return { token, socket: promise, forget: () => void expected.delete(token) };
    },
    close: () => void server.close(),
  };
}
