import { copyFileSync, readdirSync } from 'node:fs';
import Database from 'libsql';
import { expect, onTestFinished, test } from 'vitest';
import { ownRuntime, pythons } from '../support/backends.js';
import { folderWith } from '../support/system.js';

const READ = `import sqlite3
def read(name, **options):
    db = sqlite3.connect(name, **options)
    try: db.execute("delete from t")
    except sqlite3.OperationalError: return db.execute("select sum(n) from t").fetchone()[0]
return [read("closed #1.db"), read("file:closed%20%231.db?mode=ro", uri=True), read("left.db"), read("live.db")]`;

test.each(pythons)('$name reads a WAL database in a read-only workspace, with its latest commits', async (backend) => {
  const cwd = folderWith({});
  const live = new Database(`${cwd}/live.db`);
  onTestFinished(() => void live.close());
  live.exec('pragma journal_mode=wal; create table t(n); insert into t values (1); pragma wal_checkpoint(truncate)');
  copyFileSync(`${cwd}/live.db`, `${cwd}/closed #1.db`);
  live.exec('insert into t values (2)');
  for (const suffix of ['', '-wal']) copyFileSync(`${cwd}/live.db${suffix}`, `${cwd}/left.db${suffix}`);
  const before = readdirSync(cwd);
  const { run } = await ownRuntime(backend);
  expect(await run(READ, { cwd })).toMatchObject({ value: [1, 1, 3, 3] });
  const unusual = `import sys
sys.meta_path.insert(0, type("Old", (), {"find_module": lambda *_: None})())
sys.modules.pop("sqlite3", None)
import sqlite3
tables = lambda *args, **options: len(sqlite3.connect(*args, **options).execute("select * from sqlite_master").fetchall())
return [tables("file:left.db?mode=memory", uri=True), tables("file:left.db?immutable=0", uri=True)]`;
  expect(await run(unusual, { cwd })).toMatchObject({ value: [0, 1] });
  const { error } = await run('import sqlite3\nsqlite3.connect("left.db").execute("delete from t")', { cwd });
  expect(error.message).toMatch(/Hint: .*copy it and any -wal file/);
  expect(readdirSync(cwd)).toEqual(before);
});
