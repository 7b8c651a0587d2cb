import { ignore } from '../core/async.js';
import type { RunStore } from '../core/store.js';
import { attempt, storeError } from './failures.js';
import { openPostgres, withoutSecrets } from './postgres.js';
import { sqlStore } from './sql-store.js';
import { openSqlite } from './sqlite.js';
import { prepareTables } from './tables.js';

export { type RunStore, StoreError } from '../core/store.js';

/**
 * Opens a store for durable runs, and creates it if it is new. Throws a StoreError that says why it cannot be used.
 *
 * @param location The path of a SQLite file, `':memory:'`, or a `postgres://` address.
 */
export async function openStore(location: string): Promise<RunStore> {
  const isPostgres = /^postgres(ql)?:\/\//.test(location);
  if (typeof location !== 'string' || location === '' || (!isPostgres && /^[a-z][\w+]+:\/\//i.test(location))) {
    throw new TypeError("openStore takes the path of a SQLite file, ':memory:', or a postgres:// address.");
  }
  const database = await (isPostgres ? openPostgres : openSqlite)(location).catch((error) => {
    throw storeError(isPostgres ? withoutSecrets(location) : location, error);
  });
  try {
    await attempt(database, () => prepareTables(database));
  } catch (error) {
    await database.close().catch(ignore);
    throw error;
  }
  return sqlStore(database);
}
