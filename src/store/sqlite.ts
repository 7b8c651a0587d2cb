import { closeSync, mkdirSync, openSync, realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { codeOf } from '../core/errors.js';
import type { Database, Row } from './database.js';

const BEGIN_WRITE = 'BEGIN IMMEDIATE';
// BEGIN alone takes no lock until the first read.
const BEGIN_READ = 'BEGIN; PRAGMA schema_version';

export async function openSqlite(file: string): Promise<Database> {
  const { default: Sqlite } = await import('libsql');
  const name = file === ':memory:' ? file : createPrivately(resolve(file));
  // A wait for a lock would stop the event loop, so the store tries again by itself.
  const connection = new Sqlite(name, { timeout: 0 });
  const statements = new Map<string, ReturnType<typeof connection.prepare>>();
  let isConfigured = false;

  function prepare(sql: string) {
    const statement = statements.get(sql) ?? connection.prepare(sql.replace(/\$(?=\d)/g, '?'));
    statements.set(sql, statement);
    return statement;
  }

  /**
   * Takes the lock before a prepared statement runs. The driver cannot reset one that finds the database locked,
   * and until it is collected, SQLite would commit none of the connection's later writes.
   */
  function transaction<T>(begin: string, work: () => T): T {
    try {
      connection.exec(begin);
      const result = work();
      connection.exec('COMMIT');
      return result;
    } finally {
      if (connection.inTransaction) connection.exec('ROLLBACK');
    }
  }

  return {
    name,
    file: file === ':memory:' ? undefined : realpathSync(name),
    dialect: { bytes: 'BLOB', now: "CAST(unixepoch('subsec') * 1000 AS INTEGER)" },
    async query(sql, parameters) {
      // FULL, because a payment must still be on record after a power cut.
      if (!isConfigured)
        connection.exec('PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = FAST');
      isConfigured = true;
      return transaction(
        sql.startsWith('SELECT') ? BEGIN_READ : BEGIN_WRITE,
        () => prepare(sql).all([...parameters]) as Row[],
      );
    },
    async setUp(script) {
      connection.exec('PRAGMA journal_mode = WAL');
      transaction(BEGIN_WRITE, () => connection.exec(script));
    },
    tableNames: async () =>
      transaction(BEGIN_READ, () => prepare('SELECT name FROM sqlite_schema').all() as Row[]).map((row) =>
        String(row.name),
      ),
    isPassing: (error) => /^SQLITE_(BUSY|LOCKED|PROTOCOL)/.test(String(codeOf(error))),
    async close() {
      statements.clear();
      connection.close();
    },
  };
}

/** The store holds tool results. SQLite gives its side files the mode of this one. */
function createPrivately(path: string): string {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    closeSync(openSync(path, 'wx', 0o600));
  } catch (error) {
    // One that exists is left unopened: closing it would drop this process's locks on it.
    if (codeOf(error) !== 'EEXIST') throw error;
  }
  return path;
}
