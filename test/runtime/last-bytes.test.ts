import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { readToEnd } from '../../src/runtime/connection/last-bytes.js';

test("a host that stands still as a worker exits still reads the worker's result", async () => {
  const server = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const worker = connect(server.address().port, '127.0.0.1');
  const [[host]] = await Promise.all([once(server, 'connection'), once(worker, 'connect')]);
  let read = '';
  host.on('data', (chunk) => {
    read += chunk;
  });
  await setImmediate();

  worker.end('result');
  const reading = readToEnd([host]);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1100);
  await reading;
  expect(read).toBe('result');
});
