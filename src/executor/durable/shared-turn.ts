// An agent's lock orders its programs within one process. Two processes would each start from the same variables,
// and the later to finish would drop the other's changes. So they take turns too, by a lease on a batch with no calls.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ignore } from '../../core/async.js';
import type { Lease } from '../../core/store.js';
import type { Run } from '../run.js';
import { LEASE_MS, RENEW_MS } from './journal.js';
import type { Pass } from './pass.js';

// No `Idempotency-Key` can be this, since a header cannot hold a NUL.
const TURN_ID = '\0turn';
const MAX_POLL_MS = 200;

/** Waits until no other process is using the agent's variables, and resolves to what ends the turn. */
export async function takeSharedTurn({ agent, signal }: Run, { setup }: Pass): Promise<() => Promise<void>> {
  const { store, config } = setup;
  const lease: Lease = { key: { agent: agent.name, id: TURN_ID }, holder: randomUUID(), durationMs: LEASE_MS };
  const take = async () => (await store.claim(lease)) || store.create(lease, Uint8Array.of(0), config.keepMs);
  for (let pollMs = 10; !(await take()); pollMs = Math.min(2 * pollMs, MAX_POLL_MS))
    await sleep(pollMs, undefined, { signal });
  const renewing = setInterval(() => store.renew(lease).catch(ignore), RENEW_MS).unref();
  return () => {
    clearInterval(renewing);
    return store.release(lease).catch(ignore);
  };
}
