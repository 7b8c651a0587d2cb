import type { BatchKey, Lease, RunStore, StoredBatch } from '../core/store.js';
import type { Database, Parameter, Row } from './database.js';
import { attempt } from './failures.js';
import { serviceQueries } from './service-queries.js';
import { bytesOf, digest } from './values.js';

// Fewer than either database allows parameters for.
const DECISIONS_AT_ONCE = 500;

/** Each write is one statement, which may be sent again if its answer was lost. Times are the database's own. */
export function sqlStore(database: Database): RunStore {
  const { now } = database.dialect;
  let closing: Promise<void> | undefined;

  function query(sql: string, ...parameters: Parameter[]): Promise<Row[]> {
    return attempt(database, () =>
      closing ? Promise.reject(new RangeError('it is closed')) : database.query(sql, parameters),
    );
  }

  /** Runs a statement whose first two parameters are the batch and its holder, and says whether it wrote a row. */
  async function writes(sql: string, { key, holder }: Lease, ...rest: Parameter[]): Promise<boolean> {
    return (await query(`${sql} RETURNING 1 AS done`, batchOf(key), holder, ...rest)).length > 0;
  }

  const create = (lease: Lease, request: Uint8Array, deleteInMs: number): Promise<boolean> =>
    writes(
      `INSERT INTO polyptc_batches VALUES ($1, $3, 'running', $2, ${now} + $4, 0, ${now} + $5, $6, NULL)
       ON CONFLICT (batch) DO UPDATE SET holder = $2 WHERE polyptc_batches.holder = $2`,
      lease,
      ...[digest(lease.key.agent), lease.durationMs, deleteInMs, request],
    );

  async function read(key: BatchKey): Promise<StoredBatch | undefined> {
    const [row] = await query(
      `SELECT status, request, result, expires_at <= ${now} AS expired, delete_at <= ${now} AND held_until <= ${now} AS old
       FROM polyptc_batches WHERE batch = $1`,
      batchOf(key),
    );
    if (row?.old) await query(`DELETE FROM polyptc_batches WHERE batch = $1 AND delete_at <= ${now}`, batchOf(key));
    if (row === undefined || row.old) return undefined;
    const status = row.status as StoredBatch['status'];
    const result = row.result === null ? undefined : bytesOf(row.result);
    return { status, request: bytesOf(row.request), result, isExpired: status === 'paused' && Boolean(row.expired) };
  }

  async function decide(key: BatchKey, decisions: ReadonlyMap<string, Uint8Array>): Promise<void> {
    for (const entries = [...decisions]; entries.length > 0; ) {
      const some = entries.splice(0, DECISIONS_AT_ONCE);
      const rows = some.map((_, index) => `($1, $${2 * index + 2}, $${2 * index + 3})`);
      await query(`INSERT INTO polyptc_decisions VALUES ${rows} ON CONFLICT DO NOTHING`, batchOf(key), ...some.flat());
    }
  }

  async function deleteHistories(agent: string | undefined, name?: string): Promise<void> {
    const sql = 'DELETE FROM polyptc_histories WHERE agent = $1 AND name = coalesce($2, name)';
    await query(sql, digest(agent), name === undefined ? null : digest(name));
  }

  function close(): Promise<void> {
    closing ??= database.close();
    return closing;
  }

  return {
    file: database.file,
    create,
    read,
    async paused(of) {
      const waits = `status = 'paused' AND expires_at > ${now}${of ? ' AND agent = $1' : ''}`;
      const sql = `SELECT result FROM polyptc_batches WHERE ${waits} ORDER BY expires_at, batch`;
      return (await query(sql, ...(of ? [digest(of.agent)] : []))).map((row) => bytesOf(row.result));
    },
    claim: (lease) =>
      writes(
        `UPDATE polyptc_batches SET holder = $2, held_until = ${now} + $3
         WHERE batch = $1 AND status <> 'done' AND (held_until <= ${now} OR holder = $2)`,
        lease,
        lease.durationMs,
      ),
    release: async (lease) =>
      void (await writes('UPDATE polyptc_batches SET held_until = 0 WHERE batch = $1 AND holder = $2', lease)),
    renew: (lease) =>
      writes(
        `UPDATE polyptc_batches SET held_until = ${now} + $3 WHERE batch = $1 AND holder = $2 AND held_until > 0`,
        lease,
        lease.durationMs,
      ),
    update: (lease, { status, result = null, expireInMs, deleteInMs, keepsLease }) =>
      writes(
        `UPDATE polyptc_batches SET status = $3, result = coalesce($4, result), expires_at = ${now} + $5,
           delete_at = ${now} + $6, held_until = ${keepsLease ? 'held_until' : 0}
         WHERE batch = $1 AND holder = $2`,
        lease,
        ...[status, result, expireInMs, deleteInMs],
      ),
    // A holder that is being replaced may still pass the test of its lease. It cannot pass that of the page's number too.
    append: (lease, page, data) =>
      writes(
        `INSERT INTO polyptc_pages SELECT batch, $3, holder, $4 FROM polyptc_batches WHERE batch = $1 AND holder = $2
         ON CONFLICT (batch, page) DO UPDATE SET holder = $2 WHERE polyptc_pages.holder = $2`,
        lease,
        ...[page, data],
      ),
    async pages(key) {
      const rows = await query('SELECT data FROM polyptc_pages WHERE batch = $1 ORDER BY page', batchOf(key));
      return rows.map((row) => bytesOf(row.data));
    },
    decide,
    async decisions(key) {
      const rows = await query('SELECT approval, data FROM polyptc_decisions WHERE batch = $1', batchOf(key));
      return new Map(rows.map((row) => [String(row.approval), bytesOf(row.data)]));
    },
    async readHistory(agent, name) {
      const sql = 'SELECT data FROM polyptc_histories WHERE agent = $1 AND name = $2';
      const [row] = await query(sql, digest(agent), digest(name));
      return row && bytesOf(row.data);
    },
    async writeHistory(agent, name, history, deleteInMs) {
      await query(
        `INSERT INTO polyptc_histories VALUES ($1, $2, ${now} + $3, $4)
         ON CONFLICT (agent, name) DO UPDATE SET delete_at = excluded.delete_at, data = excluded.data`,
        ...[digest(agent), digest(name), deleteInMs, history],
      );
    },
    deleteHistories,
    async deleteAgent(agent) {
      await deleteHistories(agent);
      await query('DELETE FROM polyptc_batches WHERE agent = $1', digest(agent));
    },
    ...serviceQueries(query, now),
    async sweep() {
      const old = `SELECT batch FROM polyptc_batches WHERE delete_at <= ${now} AND held_until <= ${now} LIMIT 100`;
      // A few at a time, since SQLite works on the host's own thread.
      while ((await query(`DELETE FROM polyptc_batches WHERE batch IN (${old}) RETURNING 1 AS done`)).length > 0) {
        await new Promise(setImmediate);
      }
      for (const table of ['histories', 'records', 'usage'])
        await query(`DELETE FROM polyptc_${table} WHERE delete_at <= (SELECT ${now})`);
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}

function batchOf({ agent, id }: BatchKey): string {
  return digest([agent, id]);
}
