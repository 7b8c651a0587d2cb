import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, messageOf } from '../core/errors.js';
import { StoreError } from '../core/store.js';
import type { Database } from './database.js';

// Long enough for another process's commit, or for a quick restart of Postgres.
const PATIENCE_MS = 5000;

const CAUSES: [code: RegExp, words: string][] = [
  [/^SQLITE_(BUSY|LOCKED)|^55P03/, 'is locked by another process'],
  [/^SQLITE_FULL|^53100|^ENOSPC/, 'is full'],
  [/^SQLITE_(CORRUPT|NOTADB)|^XX00/, 'is damaged, or is not a store'],
  [/^E(CONN|HOST|NET|NOTFOUND|AI_|TIMEDOUT)|^08|^57P0/, 'cannot be reached'],
];

/** Tries for a while if the fault may pass. Throws a StoreError. */
export async function attempt<T>(database: Database, work: () => Promise<T>): Promise<T> {
  const startedAt = performance.now();
  for (let pauseMs = 1; ; pauseMs = Math.min(2 * pauseMs, 200)) {
    try {
      return await work();
    } catch (error) {
      const mayPass = !(error instanceof RangeError) && database.isPassing(error);
      if (!mayPass || performance.now() - startedAt > PATIENCE_MS) throw storeError(database.name, error);
      await sleep(pauseMs * (0.5 + Math.random()));
    }
  }
}

export function storeError(name: string, cause: unknown): StoreError {
  const words = CAUSES.find(([code]) => code.test(String(codeOf(cause))))?.[1] ?? 'cannot be used';
  return new StoreError(`The store ${name} ${words}: ${messageOf(cause)}.`, { cause });
}
