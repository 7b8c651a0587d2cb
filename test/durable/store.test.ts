import { once } from 'node:events';
import { copyFileSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import Sqlite from 'libsql';
import { describe, expect, test } from 'vitest';
import { createRunCodeTool } from '../../src/run-code.js';
import { openStore, StoreError } from '../../src/store/index.js';
import { sqlStore } from '../../src/store/sql-store.js';
import { openSqlite } from '../../src/store/sqlite.js';
import { languages, sharedRuntime } from '../support/backends.js';
import { effectTool, readTool } from '../support/executor.js';
import { refunds, replica, sql, sqlite, stores } from '../support/stores.js';
import { folderWith, root } from '../support/system.js';

const { runtime } = await sharedRuntime(languages[0], { retainState: true });

describe.each(stores)('$name', (store) => {
  test('replicas may create it at the same time', async () => {
    const location = await store.create();
    const opened = await Promise.all(Array.from({ length: 4 }, () => openStore(location)));
    expect(await Promise.all(opened.map((each) => each.paused()))).toEqual([[], [], [], []]);
    await Promise.all(opened.map((each) => each.close()));
    await expect(opened[0].paused()).rejects.toThrow('it is closed');
  });

  test('one of a newer format is refused, and left as it is', async () => {
    const location = await store.create();
    await (await openStore(location)).close();
    await sql(location, 'UPDATE polyptc_format SET format = 2');
    await expect(openStore(location)).rejects.toThrow(/format 2.*Upgrade polyptc/);
    expect(await sql(location, 'SELECT format FROM polyptc_format')).toEqual([{ format: 2 }]);
  });
});

test('its files are private, and hold neither locals nor what output policy withheld', async () => {
  const location = await sqlite.create();
  const outputPolicy = ({ name }) => (name === 'look' ? { value: 'masked' } : undefined);
  const { run } = await replica(location, runtime, [refunds().refund, readTool('look', () => 'hunter2')], {
    outputPolicy,
  });
  await run('await tools.look()\nawait tools.refund()', { locals: { token: 'hunter2' } });
  const files = readdirSync(dirname(location)).map((name) => join(dirname(location), name));
  const bytes = Buffer.concat(files.map((file) => readFileSync(file)));
  expect([bytes.includes('masked'), bytes.includes('hunter2')]).toEqual([true, false]);
  if (process.platform !== 'win32')
    expect(files.map((file) => statSync(file).mode & 0o777)).toEqual(files.map(() => 0o600));
});

test('a file that is no store, a folder and an address of another kind are refused', async () => {
  const text = 'Some notes.\n'.repeat(100);
  const folder = folderWith({ 'notes.txt': text });
  await expect(openStore(join(folder, 'notes.txt'))).rejects.toThrow(/notes\.txt is damaged, or is not a store/);
  await expect(openStore(folder)).rejects.toThrow(StoreError);
  await expect(openStore('mysql://user:hunter2@127.0.0.1/db')).rejects.toThrow(/^openStore takes the path/);
  expect(readFileSync(join(folder, 'notes.txt'), 'utf8')).toBe(text);
});

test('a damaged store says so', async () => {
  const file = join(folderWith(), 'runs.db');
  writeFileSync(file, readFileSync(join(root, 'test/fixtures/store-format-1.db')).fill(7, 4096));
  await expect(openStore(file)).rejects.toThrow('is damaged');
});

test('a store that fills stops the run before its next effect, and the batch goes on once there is room', async () => {
  const [location, paid] = [await sqlite.create(), []];
  const tools = [effectTool('pay', ({ n }) => paid.push(n)), readTool('big', () => 'x'.repeat(1e6))];
  const roomy = await replica(location, runtime, tools);
  const database = await openSqlite(location);
  await database.query('PRAGMA max_page_count = 60', []);
  const small = await replica(location, runtime, tools, { wrap: () => sqlStore(database) });
  const source = 'await tools.pay(n=1)\nawait tools.big()\nawait tools.pay(n=2)';
  await expect(small.run(source, { id: 'turn' })).rejects.toThrow(/runs\.db is full/);
  expect(paid).toEqual([1]);
  expect([(await roomy.run(source, { id: 'turn' })).run.failure, paid]).toEqual([undefined, [1, 2]]);
  await database.close();
});

test('a store that stays locked, or cannot be reached, says so after a while, and names no password', async () => {
  const location = await sqlite.create();
  const { run } = await replica(location, runtime, []);
  const other = new Sqlite(location);
  other.exec('BEGIN IMMEDIATE');
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  server.close();
  await Promise.all([
    expect(run('return 1')).rejects.toThrow('is locked by another process'),
    expect(openStore(`postgres://me:hunter2@127.0.0.1:${port}/db`)).rejects.toThrow(
      `The store postgres://127.0.0.1:${port}/db cannot be reached`,
    ),
  ]);
  const waiting = run('return 1');
  other.exec('ROLLBACK');
  expect((await waiting).text).toBe('1');
});

test('a write that had to wait for a lock is on disk when it is answered, and leaves the store unlocked', async () => {
  const location = await sqlite.create();
  await using store = await openStore(location);
  const other = new Sqlite(location, { timeout: 0 });
  await store.writeHistory('a', 'first', new Uint8Array([1]), 60_000);
  other.exec('BEGIN IMMEDIATE; UPDATE polyptc_histories SET delete_at = delete_at + 1');
  const writing = store.deleteHistories('a', 'first');
  const later = store.writeHistory('a', 'second', new Uint8Array([2]), 60_000);
  other.exec('COMMIT');
  await Promise.all([writing, later]);
  expect(other.prepare('SELECT hex(data) AS data FROM polyptc_histories').all()).toEqual([{ data: '02' }]);
  other.exec('DELETE FROM polyptc_histories');
  expect(await store.readHistory('a', 'second')).toBeUndefined();
});

// Users' stores look like this one, so it is never made anew. Its times are centuries ahead.
test('a store of format 1 gives its results, its pause and its variables', async () => {
  const file = join(folderWith(), 'runs.db');
  copyFileSync(join(root, 'test/fixtures/store-format-1.db'), file);
  const { paid, refund } = refunds();
  const { resume, executor, run } = await replica(file, runtime, [refund]);
  expect((await resume({ id: 'finished' })).text).toBe('18446744073709551616');
  const [paused] = await executor.paused('a');
  expect((await resume(paused)).text).toBe('before\nok');
  expect(paid).toEqual([paused.approvals[0].arguments]);
  expect((await run('return order["id"]')).run.value).toBe(2n ** 64n);
});

test("no program runs in a workspace that holds the store, a program tool's included", async () => {
  const location = await sqlite.create();
  const workingDirectory = dirname(location);
  await expect(replica(location, runtime, [], { workingDirectory })).rejects.toThrow('inside the workspace');
  const inner = createRunCodeTool({ name: 'inner', description: '', ptcRuntime: runtime, tools: [], workingDirectory });
  const { run } = await replica(location, runtime, [inner]);
  expect((await run("await tools.inner(code=\"open('runs.db', 'rb')\")")).text).toContain(
    'workspace folder cannot be used',
  );
});
