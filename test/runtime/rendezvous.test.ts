import { once } from 'node:events';
import { connect } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openRendezvous } from '../../src/runtime/launch/rendezvous.js';
import { folderWith } from '../support/system.js';

test('a busy host drops a silent connection, and keeps one whose token it has yet to read', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const rendezvous = await openRendezvous(folderWith());
  onTestFinished(rendezvous.close);
  const [worker, silent] = [connect(rendezvous.address), connect(rendezvous.address)];
  // The server sets a timer for each connection that it accepts.
  do await nextTurn();
  while (vi.getTimerCount() < 2 || worker.connecting);

  const { token, socket } = rendezvous.expect();
  worker.write(token);
  vi.runAllTimers();
  await once(silent, 'close');
  expect(await Promise.race([socket, 'dropped'])).toMatchObject({ destroyed: false });
  worker.destroy();
});
