import { showValue } from '../../core/errors.js';
import { packValue, unpackValue } from '../../core/json/pack.js';
import { isPlainObject, isRecord } from '../../core/json/value.js';
import type { BatchKey, RunStore, StoredBatch } from '../../core/store.js';
import type { Approval } from '../hooks.js';
import type { PausedBatch } from '../results.js';
import type { Decision } from './entries.js';
import { BatchConflictError } from './errors.js';

const EXPIRED: Decision = { approved: false, reason: 'the request expired before anyone answered' };

export function checkDecisions(given: Readonly<Record<string, Approval>>): Map<string, Decision> {
  if (!isPlainObject(given)) throw new TypeError('decisions must be an object, with approval ids as its keys.');
  return new Map(
    Object.entries(given).map(([id, answer]) => {
      const { approved, reason } = isRecord(answer) ? answer : { approved: answer, reason: undefined };
      if (typeof approved === 'boolean' && (reason === undefined || typeof reason === 'string'))
        return [id, { approved, reason }];
      throw new TypeError(`The decision on ${id} is ${showValue(answer)}. Pass true, false or { approved, reason }.`);
    }),
  );
}

/** The ids of what a batch waited for at its last pause. */
export function approvalIds({ status, result }: StoredBatch): string[] {
  return status === 'done' || !result ? [] : (unpackValue(result) as PausedBatch).approvals.map(({ id }) => id);
}

/** Stores the new decisions, or denials if the pause has expired, and resolves to all that stand. */
export async function settleDecisions(
  store: RunStore,
  key: BatchKey,
  batch: StoredBatch,
  given: ReadonlyMap<string, Decision> = new Map(),
): Promise<Map<string, Decision>> {
  const asked = new Set(approvalIds(batch));
  let stored = await store.decisions(key);
  const unknown = [...given.keys()].find((id) => !asked.has(id) && !stored.has(id));
  if (unknown)
    throw new BatchConflictError(
      `The batch ${JSON.stringify(key.id)} waits for no approval ${JSON.stringify(unknown)}.`,
    );
  const offered = batch.isExpired ? Array.from(asked, (id) => [id, EXPIRED] as const) : [...given];
  const fresh = offered.filter(([id]) => !stored.has(id));
  if (fresh.length > 0) {
    await store.decide(key, new Map(fresh.map(([id, decision]) => [id, packValue(decision)])));
    // Another process may have decided first.
    stored = await store.decisions(key);
  }
  return new Map(Array.from(stored, ([id, data]) => [id, unpackValue(data) as Decision]));
}
