import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { PtcExecutor } from '../../src/index.js';
import { openStore } from '../../src/store/index.js';
import { openPostgres } from '../../src/store/postgres.js';
import { openSqlite } from '../../src/store/sqlite.js';
import { pick } from '../../src/testing/conformance/kit.js';
import { textOf } from './executor.js';
import { folderWith } from './system.js';

const postgresUrl = process.env.POLYPTC_TEST_POSTGRES;

/** Runs a statement on a store's database, as its administrator might. */
export async function sql(location, statement) {
  const database = await (location.startsWith('postgres') ? openPostgres : openSqlite)(location);
  return database.query(statement, []).finally(() => database.close());
}

/** Saves a test the ten seconds until a dead process's leases lapse. */
export const lapseLeases = (location) => sql(location, 'UPDATE polyptc_batches SET held_until = 0');

export const sqlite = { name: 'SQLite', create: async () => join(folderWith(), 'runs.db') };

const postgres = {
  name: 'Postgres',
  async create() {
    const schema = `test_${randomUUID().replaceAll('-', '')}`;
    await sql(postgresUrl, `CREATE SCHEMA ${schema}`);
    onTestFinished(() => sql(postgresUrl, `DROP SCHEMA ${schema} CASCADE`));
    return `${postgresUrl}?options=${encodeURIComponent(`-c search_path=${schema}`)}`;
  },
};

/** `create` gives the location of a new, empty store. */
export const stores = [sqlite, ...(postgresUrl ? [postgres] : [])];

/** What one process would have: a connection to the store and an executor, which by default pauses for every approval. */
export async function replica(location, ptcRuntime, tools, { config, wrap = (store) => store, ...ctx } = {}) {
  const store = await openStore(location);
  const executor = new PtcExecutor({ ptcRuntime, tools, store: wrap(store), approve: () => 'pause', ...ctx }, config);
  onTestFinished(() => executor.dispose().finally(() => store.close()));
  const call = (source, args, id = 'c') => ({
    id,
    name: 'run_code',
    arguments: { code: pick(source, ptcRuntime.language), description: 'test', ...args },
  });
  const withText = (batch) => ({ ...batch, text: batch.results.map(textOf).join('\n'), run: batch.results[0]?.run });
  return {
    executor,
    store,
    call,
    run: (source, { args, ...request } = {}) =>
      executor.execute({ agent: 'a', calls: [call(source, args)], ...request }).then(withText),
    /** By default, approves all that the batch waits for. */
    resume: ({ id, approvals = [] }, answer = () => true, request = {}) => {
      const answers = approvals.map((approval, index) => [approval.id, answer(approval, index)]);
      const decisions = Object.fromEntries(answers.filter(([, decision]) => decision !== undefined));
      return executor.resume({ agent: 'a', id, decisions, ...request }).then(withText);
    },
  };
}

/** A tool that needs approval, and a list of what it was called with. */
export function refunds(extra = {}) {
  const paid = [];
  const execute = (args) => paid.push(args) && 'ok';
  const refund = { name: 'refund', description: '', parameters: { type: 'object' }, output: true, execute };
  return { paid, refund: { ...refund, hasEffects: true, needsApproval: true, ...extra } };
}
