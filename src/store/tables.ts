import type { Database } from './database.js';

/** Of the tables and of the bytes in them. A release that changes either must migrate the older formats. */
const FORMAT = 1;

/** Creates the tables of an empty store. Throws, having written nothing, if it is of a newer format. */
export async function prepareTables(database: Database): Promise<void> {
  if (!(await database.tableNames()).includes('polyptc_format')) await database.setUp(script(database.dialect.bytes));
  const [row] = await database.query('SELECT max(format) AS format FROM polyptc_format', []);
  if (row?.format === FORMAT) return;
  throw new RangeError(`it has format ${row?.format}, and this polyptc reads format ${FORMAT}. Upgrade polyptc`);
}

// `agent`, `batch`, `name` and `tenant` hold digests, so that any text of any length can be a key.
function script(bytes: string): string {
  const ofBatch = 'batch TEXT NOT NULL REFERENCES polyptc_batches ON DELETE CASCADE';
  return `
    CREATE TABLE IF NOT EXISTS polyptc_batches (
      batch TEXT PRIMARY KEY,
      agent TEXT NOT NULL,
      status TEXT NOT NULL,
      holder TEXT NOT NULL,
      held_until BIGINT NOT NULL,
      expires_at BIGINT NOT NULL,
      delete_at BIGINT NOT NULL,
      request ${bytes} NOT NULL,
      result ${bytes}
    );
    CREATE INDEX IF NOT EXISTS polyptc_batches_agent ON polyptc_batches (agent);
    CREATE INDEX IF NOT EXISTS polyptc_batches_delete_at ON polyptc_batches (delete_at);
    CREATE INDEX IF NOT EXISTS polyptc_batches_paused ON polyptc_batches (agent) WHERE status = 'paused';
    CREATE TABLE IF NOT EXISTS polyptc_pages (
      ${ofBatch},
      page INTEGER NOT NULL,
      holder TEXT NOT NULL,
      data ${bytes} NOT NULL,
      PRIMARY KEY (batch, page)
    );
    CREATE TABLE IF NOT EXISTS polyptc_decisions (
      ${ofBatch},
      approval TEXT NOT NULL,
      data ${bytes} NOT NULL,
      PRIMARY KEY (batch, approval)
    );
    CREATE TABLE IF NOT EXISTS polyptc_histories (
      agent TEXT NOT NULL,
      name TEXT NOT NULL,
      delete_at BIGINT NOT NULL,
      data ${bytes} NOT NULL,
      PRIMARY KEY (agent, name)
    );
    CREATE TABLE IF NOT EXISTS polyptc_records (
      name TEXT PRIMARY KEY,
      delete_at BIGINT NOT NULL,
      data ${bytes} NOT NULL
    );
    CREATE INDEX IF NOT EXISTS polyptc_records_delete_at ON polyptc_records (delete_at);
    CREATE TABLE IF NOT EXISTS polyptc_usage (
      tenant TEXT NOT NULL,
      delete_at BIGINT NOT NULL,
      bytes BIGINT NOT NULL,
      PRIMARY KEY (tenant, delete_at)
    );
    CREATE TABLE IF NOT EXISTS polyptc_format (format INTEGER PRIMARY KEY);
    INSERT INTO polyptc_format VALUES (${FORMAT}) ON CONFLICT DO NOTHING`;
}
