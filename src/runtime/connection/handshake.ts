import { deferred, ignore } from '../../core/async.js';
import { type Frame, Kind, PROTOCOL_VERSION } from '../../core/protocol/frames.js';
import { Failure } from '../failure.js';
import { Shortage } from '../launch/shortage.js';
import { timeIfAsleep } from './usage.js';
import type { Worker } from './worker.js';

const START_LIMIT_MS = 60_000;
const STUCK_CHECK_MS = 250;
const STUCK_CHECKS = 6;
const LAST_WORDS_CHARS = 2000;

/** Resolves when a new worker is confined and waiting. Rejects with a Failure, and the caller then kills it. */
export function untilReady(worker: Worker): Promise<void> {
  const ready = deferred();
  let printed = '';
  worker.listen({
    frame(frame) {
      worker.listen(undefined);
      const refusal = readGreeting(frame);
      if (refusal) ready.reject(refusal);
      else ready.resolve();
    },
    text(bytes) {
      printed = (printed + bytes).slice(-LAST_WORDS_CHARS);
    },
    mark: ignore,
    outputEnded: ignore,
    failed: ready.reject,
  });
  worker.ended.then((how) =>
    ready.reject(new Failure('worker-exit', `The worker ${how} while starting. ${printed}`.trim())),
  );
  const late = new Failure('worker-exit', `The worker was not ready after ${START_LIMIT_MS} ms.`);
  const limit = setTimeout(ready.reject, START_LIMIT_MS, late).unref();
  const checks = whenStuck(worker.pid, () =>
    ready.reject(new Shortage('a worker waited for threads that it never got')),
  );
  return ready.promise.finally(() => {
    clearTimeout(limit);
    clearInterval(checks);
  });
}

/** A Node that cannot start one of its threads waits for it for ever. Nothing else puts a starting worker to sleep. */
function whenStuck(pid: number, listener: () => void): NodeJS.Timeout {
  let last: number | undefined;
  let unchanged = 0;
  return setInterval(async () => {
    const time = await timeIfAsleep(pid);
    unchanged = time !== undefined && time === last ? unchanged + 1 : 0;
    last = time;
    if (unchanged >= STUCK_CHECKS) listener();
  }, STUCK_CHECK_MS).unref();
}

/** Why a worker cannot be used, going by its first frame. */
export function readGreeting({ kind, id, payload }: Frame): Failure | undefined {
  if (kind === Kind.ready) {
    if (id === PROTOCOL_VERSION) return undefined;
    return new Failure(
      'protocol',
      `The worker speaks version ${id} of the protocol, and the host version ${PROTOCOL_VERSION}. Their files come from different releases of polyptc: install it again, and restart the host.`,
    );
  }
  const refusal = JSON.parse(payload.toString());
  return new Failure(refusal.kind, refusal.message);
}
