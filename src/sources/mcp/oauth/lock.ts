import { mkdirSync, rmSync, statSync } from 'node:fs';
import { utimes } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { ignore } from '../../../core/async.js';
import { codeOf } from '../../../core/errors.js';

const RETRY_MS = 20;
const TOUCH_MS = 1000;
const ABANDONED_MS = 20_000;

/** Works while no other process does. The lock is a folder that its holder keeps touching, so one that dies frees it. */
export async function withLock<T>(lock: string, work: () => T | Promise<T>): Promise<T> {
  while (!take(lock)) await sleep(RETRY_MS);
  const timer = setInterval(() => utimes(lock, new Date(), new Date()).catch(ignore), TOUCH_MS).unref();
  try {
    return await work();
  } finally {
    clearInterval(timer);
    rmSync(lock, { recursive: true, force: true });
  }
}

function take(lock: string): boolean {
  try {
    mkdirSync(lock);
    return true;
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
  const held = statSync(lock, { throwIfNoEntry: false });
  if (held && Math.abs(Date.now() - held.mtimeMs) > ABANDONED_MS) rmSync(lock, { recursive: true, force: true });
  return false;
}
