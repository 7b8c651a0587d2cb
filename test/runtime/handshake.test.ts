import { expect, test } from 'vitest';
import { Kind, PROTOCOL_VERSION } from '../../src/core/protocol/frames.js';
import { readGreeting } from '../../src/runtime/connection/handshake.js';

test('a worker of another version of the protocol is refused, with both versions', () => {
  const ready = (id) => readGreeting({ kind: Kind.ready, id, target: 0, payload: Buffer.alloc(0) });
  expect(ready(PROTOCOL_VERSION)).toBeUndefined();
  expect(ready(0)).toMatchObject({
    kind: 'protocol',
    message: expect.stringContaining(`version 0 of the protocol, and the host version ${PROTOCOL_VERSION}`),
  });
});
