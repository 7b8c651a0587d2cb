import { ignore } from '../core/async.js';
import { detached } from '../core/async-context.js';
import { codeOf } from '../core/errors.js';
import type { Database } from './database.js';

const TIMEOUT_MS = 5000;
// Any number will do, so long as every replica takes the same lock.
const SET_UP_LOCK = 7_0706_7970;
// Broken connections, conflicts between transactions, and a server that is stopping, starting or out of connections.
const PASSING = /^(08|40|57P0|53300|55P03)/;

export async function openPostgres(url: string): Promise<Database> {
  const pg = await loadDriver();
  const pool = new pg.Pool({
    connectionString: url,
    connectionTimeoutMillis: TIMEOUT_MS,
    query_timeout: 6 * TIMEOUT_MS,
    allowExitOnIdle: true,
  });
  // An idle connection that breaks is replaced.
  pool.on('error', ignore);
  // A pooled connection outlives the request that opened it.
  const query = async (sql: string, values?: unknown[]) => (await detached(() => pool.query(sql, values))).rows;
  return {
    name: withoutSecrets(url),
    dialect: { bytes: 'BYTEA', now: 'CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)' },
    query: (sql, parameters) => query(sql, [...parameters]),
    // Statements that are sent together are one transaction.
    setUp: async (script) => void (await query(`SELECT pg_advisory_xact_lock(${SET_UP_LOCK}); ${script}`)),
    tableNames: async () =>
      (await query('SELECT tablename FROM pg_tables WHERE schemaname = current_schema()')).map((row) => row.tablename),
    isPassing: (error) => !(error instanceof pg.DatabaseError) || PASSING.test(String(codeOf(error))),
    close: () => pool.end(),
  };
}

async function loadDriver() {
  // Only a `try` tells every bundler that a package may be missing.
  try {
    return (await import('pg')).default;
  } catch (cause) {
    throw new Error('Postgres needs the pg package. Run `npm install pg`', { cause });
  }
}

export function withoutSecrets(url: string): string {
  return url.replace(/\/\/.*@/, '//').replace(/\?.*/, '');
}
