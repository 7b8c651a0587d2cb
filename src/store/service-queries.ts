// What the replicas of an HTTP service share, beside batches.
import type { RunStore } from '../core/store.js';
import type { Parameter, Row } from './database.js';
import { bytesOf, digest } from './values.js';

// A tenant's bytes are counted in this many rows, each of which lapses with the batches of its time.
const PERIODS = 100;
const TENANTS_AT_ONCE = 500;

export function serviceQueries(
  query: (sql: string, ...parameters: Parameter[]) => Promise<Row[]>,
  now: string,
): Pick<RunStore, 'keep' | 'recall' | 'addUsage' | 'usage'> {
  return {
    async keep(name, data, deleteInMs) {
      const [row] = await query(
        `INSERT INTO polyptc_records VALUES ($1, ${now} + $2, $3)
         ON CONFLICT (name) DO UPDATE SET delete_at = excluded.delete_at RETURNING data`,
        ...[digest(name), deleteInMs, data],
      );
      return bytesOf(row?.data);
    },
    async recall(name) {
      const [row] = await query('SELECT data FROM polyptc_records WHERE name = $1', digest(name));
      return row && bytesOf(row.data);
    },
    async addUsage(bytes, keepMs) {
      const period = 'CAST($1 AS BIGINT)';
      const deleteAt = `((SELECT ${now}) / ${period} + ${PERIODS + 1}) * ${period}`;
      // Sorted, so that two replicas lock their rows in the same sequence.
      for (
        const entries = Array.from(bytes, ([tenant, count]) => [digest(tenant), count]).sort();
        entries.length > 0;
      ) {
        const some = entries.splice(0, TENANTS_AT_ONCE);
        const rows = some.map((_, index) => `($${2 * index + 2}, ${deleteAt}, $${2 * index + 3})`);
        await query(
          `INSERT INTO polyptc_usage VALUES ${rows}
           ON CONFLICT (tenant, delete_at) DO UPDATE SET bytes = polyptc_usage.bytes + excluded.bytes`,
          ...[Math.ceil(keepMs / PERIODS), ...some.flat()],
        );
      }
    },
    async usage(tenant) {
      const sql = `SELECT sum(bytes) AS bytes FROM polyptc_usage WHERE tenant = $1 AND delete_at > ${now}`;
      return Number((await query(sql, digest(tenant)))[0]?.bytes ?? 0);
    },
  };
}
