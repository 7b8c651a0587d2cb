import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { languages, pythons, quick, sharedRuntime } from '../support/backends.js';
import { deferred, effectTool } from '../support/executor.js';
import { refunds, replica, sql, sqlite, stores } from '../support/stores.js';
import { folderWith } from '../support/system.js';

const SET = [
  'import random\nx = [await tools.next(), random.random()]\nreturn x',
  'const x = [await tools.next(), Math.random()]; return x',
];
const ADD = ['x.append(await tools.next())\nraise ValueError', 'x.push(await tools.next()); throw new Error()'];
const GET = ['return globals().get("x", "gone")', 'return typeof x === "undefined" ? "gone" : x'];

const MANY_KINDS = [
  `import collections, dataclasses, datetime, logging, pathlib, tempfile, uuid
class Loud(dict):
    __repr__ = __reduce_ex__ = __iter__ = items = lambda *_: print("ran")
@dataclasses.dataclass
class Row:
    mark: object = object()
x = [Loud(a=1), Row(), pathlib.Path(tempfile.mkdtemp()), datetime.datetime.now(), collections.deque([uuid.uuid4()])]
x += [logging.getLogger(), tools, x]`,
  `const loud = () => console.log("ran");
const x: unknown[] = [{ get a() { return loud() }, toJSON: loud }, new Proxy({}, { ownKeys: loud, get: loud }), new Date()];
void x.push(require("fs").mkdtempSync(require("os").tmpdir() + "/a"), setTimeout(() => {}, 1), process, tools, x);`,
];
const REBUILT = {
  python: [
    [
      'sets in the order of their addresses',
      'import os\nclass Row:\n    def __init__(self, n): self.n = n\n    def __hash__(self): return self.n * 7919 % os.getpid()\nx = {(Row(n), None) for n in range(50)}',
    ],
    ['a value that many rows share', 'text = "a" * 100_000\nx = [[text]] * 1000'],
    ["a name that is also SQLite's", 'import sqlite3\nx = sqlite3.connect("")\ncurrent_date = {"now": 1}'],
  ],
  typescript: [
    ["a name that is also Node's", 'const generateKey = (row) => row.id, x = [new Date(), generateKey({ id: 1 })]'],
    [
      "other names that are near to Node's",
      'import os from "node:os"\nconst { pid } = { pid: 1, memoryUsage: 2 }, x = [pid, process.uptime(), os.cpus().length, "inspector"]',
    ],
    ["a scratch folder's details", 'const x = require("fs").statSync(require("os").tmpdir())'],
  ],
};
const NOT_REPLAYED = {
  python: [
    ['a clock read in a thread', 'import datetime\nx = await asyncio.to_thread(datetime.datetime.now)'],
    [
      'one value among many, set by an earlier function',
      'import time\nclass Row: pass\nx = [{"n": n} for n in range(20000)]\ndef stamp():\n    x[12345] = Row()\n    x[12345].at = time.clock_gettime_ns(0)',
      'stamp()',
    ],
    [
      "SQLite's random numbers",
      'import sqlite3\nx = sqlite3.connect("")\n_ = x.execute("create table t as select random()")',
    ],
    ['a value that only a set holds', 'import os\nclass Row: pass\nx = {Row()}\n[*x][0].id = os.getpid()'],
    ['or may, being too large to compare', 'x = bytes(33 << 20)'],
  ],
  typescript: [
    [
      'one value among many, set by an earlier function',
      'const x = Array(20000).fill(0); function stamp() { const { pid } = process; x[12345] = new Map([[0, { pid }]]) }',
      'stamp()',
    ],
    ['a value in a closure', 'const x = ((id) => () => id)(process.pid)'],
    [
      'one that was taken out by name',
      'function hide() { const { pid } = process; return () => pid }; const x = hide()',
    ],
    ['one in a promise', 'const x = Promise.resolve(require("v8").getHeapStatistics())'],
    [
      'one in a private field, from a module that an earlier program imported',
      'import { uptime } from "node:os"',
      'const x = new (class { #since = uptime() })()',
    ],
    ["one in an object of Node's", 'const x = new URLSearchParams({ at: performance.eventLoopUtilization().active })'],
    ['or may, being too large to compare', 'const x = process.version.repeat(5 << 20)'],
  ],
};

describe.each(quick([...new Set([...languages, ...pythons])]))('$name', async (backend) => {
  const { runtime } = await sharedRuntime(backend, { retainState: true });

  async function pair(ctx, store = sqlite) {
    const [location, { paid, refund }] = [await store.create(), refunds()];
    const made = [];
    const tools = [refund, effectTool('next', () => made.push(0))];
    return {
      a: await replica(location, runtime, tools, ctx),
      b: await replica(location, runtime, tools, ctx),
      location,
      made,
      paid,
    };
  }

  test.each(stores)('$name: each replica rebuilds what the other left, with no tool called', async (store) => {
    const { a, b, made } = await pair({}, store);
    const { value } = (await a.run(SET)).run;
    expect((await b.run(ADD)).text).toContain('variables were kept');
    expect((await a.run(GET)).run).toMatchObject({ value: [...value, 2], notes: [], logs: [] });
    expect([made.length, (await b.run(GET, { agent: 'other' })).text]).toEqual([2, 'gone']);
  });

  test.each(stores)('$name: programs on two replicas take turns, so neither loses its changes', async (kind) => {
    const [location, holding, arrived] = [await kind.create(), deferred(), deferred()];
    const tools = [effectTool('next', () => holding.resolve() ?? arrived.promise.then(() => 1))];
    // The second program has either been made to wait, or has read the variables.
    const wrap = (store) => ({
      ...store,
      claim: (lease) => store.claim(lease).finally(arrived.resolve),
      readHistory: (...key) => store.readHistory(...key).finally(arrived.resolve),
    });
    const [a, b] = [await replica(location, runtime, tools), await replica(location, runtime, tools, { wrap })];
    await a.run(['x = []', 'const x = []']);
    const first = a.run(['x.append(await tools.next())', 'x.push(await tools.next())']);
    await holding.promise;
    await Promise.all([first, b.run(['x.append(2)', 'x.push(2)'])]);
    expect((await a.run(GET)).run.value).toEqual([1, 2]);
  });

  test('a program that the check refused is no part of a rebuild', async () => {
    const { a, b, made } = await pair();
    const { value } = (await a.run(SET)).run;
    expect((await a.run('await tools.next()\nnope')).text).toContain('certain to fail');
    expect([(await b.run(GET)).run.value, made.length]).toEqual([value, 1]);
  });

  test('a later pass is not checked, though a tool has gone since the first', async () => {
    const [location, { paid, refund }] = [await sqlite.create(), refunds()];
    const first = await replica(location, runtime, [refund, effectTool('next', () => 1)]);
    const paused = await first.run('await tools.refund()\nawait tools.next()');
    const { text } = await (await replica(location, runtime, [refund])).resume(paused);
    expect([paid.length, text]).toEqual([1, expect.stringContaining('tools.next does not exist')]);
  });

  test('a paused program goes on with the variables that it began with, and leaves its own', async () => {
    const { a, b, paid } = await pair();
    const { value } = (await a.run(SET)).run;
    const paused = await a.run(['x.append(0)\nawait tools.refund(x=x)', 'x.push(0); await tools.refund({ x })']);
    await b.resume(paused);
    expect([paid, (await a.run(GET)).run.value]).toEqual([[{ x: [...value, 0] }], [...value, 0]]);
  });

  test('a pause outlives an earlier program that printed its scratch folder or an address', async () => {
    const { a, b, paid } = await pair();
    await a.run([
      // The process id stands in for an address, which forks of one interpreter share.
      'import os, tempfile\nx = 1\nprint(tempfile.gettempdir(), object(), f"<Line2D at {os.getpid():#x}>")',
      'const x = 1; inspect(require("os").tmpdir())',
    ]);
    const { run } = await b.resume(await a.run('await tools.refund({"x": x})'));
    expect([run.failure, paid]).toEqual([undefined, [{ x: 1 }]]);
  });

  test('objects of many kinds are rebuilt, and comparing them runs none of their code', async () => {
    const { a, b } = await pair();
    const { logs } = (await a.run(MANY_KINDS)).run;
    expect([logs, (await b.run(['return len(x)', 'return x.length'])).run]).toMatchObject([
      [],
      { value: 8, notes: [] },
    ]);
  });

  test.skipIf(backend.options.backend === 'pyodide').each(REBUILT[runtime.language])(
    'they are rebuilt with %s',
    async (_, program) => {
      const { a, b } = await pair();
      await a.run(program);
      expect((await b.run(['return len([x])', 'return [x].length'])).run).toMatchObject({ value: 1, notes: [] });
    },
  );

  describe.skipIf(backend.options.backend === 'pyodide')('the model is told that they are gone', () => {
    const gone = { value: 'gone', notes: [expect.stringContaining('could not be rebuilt')] };

    test('if a program prints something else the second time', async () => {
      const { a, b } = await pair();
      await a.run(['import os\nx = 1\nprint(os.getpid())', 'const x = 1; inspect(process.pid)']);
      expect((await b.run(GET)).run).toMatchObject(gone);
      expect((await b.run(GET)).run.notes).toEqual([]);
    });

    test.each(NOT_REPLAYED[runtime.language])('if only a variable differs: %s', async (_, ...programs) => {
      const { a, b } = await pair();
      for (const program of programs) expect((await a.run(program)).run.failure).toBeUndefined();
      expect((await b.run(GET)).run).toMatchObject(gone);
    });

    test('if a file that a program read has changed, though it printed nothing', async () => {
      const workingDirectory = folderWith({ file: 'a' });
      const { a, b } = await pair({ workingDirectory });
      await a.run(['x = open("file").read()', 'const x = require("fs").readFileSync("file", "utf8")']);
      writeFileSync(join(workingDirectory, 'other'), '');
      expect((await b.run(GET)).run).toMatchObject({ value: 'a', notes: [] });
      writeFileSync(join(workingDirectory, 'file'), 'longer');
      expect((await a.run(GET)).run).toMatchObject(gone);
    });

    test('if a batch was deleted, and its id used again', async () => {
      const { a, b, location } = await pair();
      await a.run(['x = 1', 'globalThis.x = 1'], { id: 'same' });
      await sql(location, 'DELETE FROM polyptc_batches');
      await a.run(['x = globals().get("x", 1) * 5', 'globalThis.x = (globalThis.x ?? 1) * 5; return 0'], {
        id: 'same',
      });
      expect((await b.run(GET)).run).toMatchObject(gone);
    });

    test('if a program could write, and so is never run twice', async () => {
      const { a, b } = await pair({ sandboxPolicy: { mode: 'workspace-write' } });
      const { value } = (await a.run(SET)).run;
      expect((await a.run(GET)).run.value).toEqual(value);
      expect((await b.run(GET)).run).toMatchObject(gone);
    });

    test('after a reset during a pause, although the paused program had them to its end', async () => {
      const { a, b, paid } = await pair();
      const { value } = (await a.run(SET)).run;
      const paused = await a.run('await tools.refund({"x": x})');
      await a.executor.reset('a');
      expect((await b.resume(paused)).text).toContain('cleared while this program was paused');
      expect([paid, (await b.run(GET)).run.value]).toEqual([[{ x: value }], 'gone']);
    });

    test('after a reset on any replica', async () => {
      const { a, b } = await pair();
      await a.run(SET);
      await b.executor.reset('a');
      expect((await a.run(GET)).run).toMatchObject(gone);
    });
  });
});
