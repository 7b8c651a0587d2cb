import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { ownRuntime, pythons, sharedRuntime } from '../support/backends.js';
import { expectToFail, expectToShow, runAsModel } from '../support/programs.js';
import { folderWith } from '../support/system.js';

const MAIN = 'import asyncio\nasync def main():\n    await tools.send(to=1)\n    print("done")\n';

const RUNS = [
  ['asyncio.run', `${MAIN}asyncio.run(main())`, 'done', [1]],
  ['a main guard', `${MAIN}if __name__ == "__main__":\n    asyncio.run(main())`, 'done', [1]],
  ['asyncio.run beside a top-level await', `${MAIN}await tools.send(to=0)\nasyncio.run(main())`, 'done', [0, 1]],
  ['run_until_complete', `${MAIN}asyncio.get_event_loop().run_until_complete(main())`, 'done', [1]],
  [
    'asyncio.run in a loop, which leaves nothing queued to slow the next',
    `for n in range(200): asyncio.run(tools.search(query="a"))
print(len(asyncio.get_running_loop()._ready))`,
    '0',
  ],
  [
    'asyncio.run inside tasks that are queued together, one of which fails',
    `async def pick(n): return [asyncio.run(tools.search(query=str(n)))["name"]][n // 2]
print([str(each) for each in await asyncio.gather(*map(pick, range(3)), return_exceptions=True)])`,
    "['0', '1', 'list index out of range']",
  ],
  ['a bare call of main', `${MAIN}main()`, 'done', [1]],
  [
    'tasks, wait_for and as_completed',
    `first = asyncio.create_task(tools.search(query="a"))
second = await asyncio.wait_for(tools.search(query="b"), 60)
rest = [await each for each in asyncio.as_completed([tools.search(query="c")])]
print((await first)["name"], second["name"], rest[0]["name"])`,
    'a b c',
  ],
  [
    'TaskGroup',
    `import sys
if sys.version_info < (3, 11): return "ab"
async with asyncio.TaskGroup() as group:
    tasks = [group.create_task(tools.search(query=q)) for q in "ab"]
return "".join(task.result()["name"] for task in tasks)`,
    'ab',
  ],
  [
    'sleeps and a timeout that fires',
    `import time
time.sleep(0.001)
await asyncio.sleep(0.001)
try: await asyncio.wait_for(asyncio.Event().wait(), 0.01)
except asyncio.TimeoutError: print("late")`,
    'late',
  ],
  [
    'a thread pool',
    'from concurrent.futures import ThreadPoolExecutor\nwith ThreadPoolExecutor() as pool: print(list(pool.map(abs, [-1, -2])), await asyncio.to_thread(len, "abc"))',
    '[1, 2] 3',
  ],
  [
    'global in a helper',
    'total = 0\ndef add(n):\n    global total\n    total += n\nfor n in range(4): add(n)\nprint(total)',
    '6',
  ],
  [
    'nonlocal, as in a function body',
    'total = 0\ndef add():\n    nonlocal total\n    total += 1\nadd()\nprint(total)',
    '1',
  ],
  ['a star import', 'from math import *\nprint(floor(pi))', '3'],
  [
    'an annotation from a star import',
    'from typing import *\ndef f(x: List[int]): pass\nprint(f.__annotations__)',
    "{'x': typing.List[int]}",
  ],
  [
    'future annotations and dataclasses',
    '"""Docs."""\nfrom __future__ import annotations\nfrom dataclasses import dataclass, asdict\n@dataclass\nclass P:\n    x: int\n    next: P | None = None\nprint(asdict(P(1)))',
    "{'x': 1, 'next': None}",
  ],
  [
    'a type of the SDK in an annotation',
    'def name(r: SearchResult) -> str: return r["name"]\nr: SearchResult = await tools.search(query="a")\nprint(name(r))',
    'a',
  ],
  ['eval and globals', 'for x in [2]: pass\nprint(eval("x + 1"), globals()["x"])', '3 2'],
  [
    'pickling a class of the program',
    'import pickle\nclass A: pass\nprint(type(pickle.loads(pickle.dumps(A()))).__name__)',
    'A',
  ],
  [
    'built-in functions that are held by a class, copied and pickled',
    `import copy, pickle, time
class Job:
    log, read, pause = print, open, time.sleep
Job().pause(0)
Job().read(__import__("os").devnull).close()
Job().log(print, [copy.deepcopy(f) is pickle.loads(pickle.dumps(f)) is f for f in (print, open, time.sleep)])`,
    '<built-in function print> [True, True, True]',
  ],
  ['a Markdown fence', '```python\nprint("""\n```\n""".strip())\n```\n', '```'],
  ['an indented program', '    x = 1\n    print(x)', '1'],
  ['a byte-order mark and CRLF', '\uFEFFx = """a\r\nb"""\r\nprint(len(x))\r\n', '3'],
  ['sys.exit(0)', 'import sys\nprint("a")\nsys.exit(0)\nprint("b")', 'a'],
  [
    'sys.exit in a coroutine',
    'import sys\nasync def main():\n    print("a")\n    sys.exit()\nasyncio.run(main())\nprint("b")',
    'a',
  ],
  [
    'import tools',
    'import tools\nfrom tools import search\nprint((await search(query="a"))["name"], (await tools.search(query="b"))["name"])',
    'a b',
  ],
  [
    'a call that is never awaited',
    'tools.send(to=1)\nprint("sent")',
    /^sent\nNote: a call of tools\.send was never awaited and did not run/,
  ],
  ['a last call that is never awaited', 'tools.send(to=1)', /tools\.send was never awaited/],
  ['a main that is never called', MAIN, /main was defined but never called\. Add `await main/],
  ['a helper that is never awaited', `${MAIN}main()\nprint("end")`, /main.*never awaited/],
  [
    'a task that is left',
    'async def later():\n    await asyncio.sleep(60)\nt = asyncio.create_task(later())',
    /ended before later finished/,
  ],
  [
    'a failed task that nothing awaits',
    't = asyncio.create_task(tools.send(to=-1))\nawait asyncio.wait([t])\nprint("sent")',
    /^sent\nNote: a task failed.*no such address$/,
  ],
  [
    'a stream of its own',
    'import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8")\nprint("a")',
    'a',
  ],
  [
    'the original stream',
    'import io, sys\nsys.stdout = io.StringIO()\nprint("hidden")\nsys.stdout = sys.__stdout__\nprint("a", "b", sep=None, end=None)',
    'a b',
  ],
  ['an exit handler', 'import atexit\natexit.register(print, "bye")\nprint("a")', 'a\nbye'],
  [
    'functions named as built-in ones',
    'def dir(): return "mine"\ndef exec(a, b=2): return b\nprint(dir(), exec(1), globals()["dir"]())',
    'mine 2 mine',
  ],
  [
    'locals in a comprehension',
    'x = "outer"\nprint(["{x}".format(**locals()) for x in "ab"], [k for k in dir() if k == "x"])',
    "['a', 'b'] ['x']",
  ],
  [
    'asyncio.Runner',
    `${MAIN}if hasattr(asyncio, "Runner"):\n    with asyncio.Runner() as runner: runner.run(main())\nelse: await main()`,
    'done',
    [1],
  ],
  [
    'a task that never starts',
    't = asyncio.create_task(tools.send(to=1))\nraise SystemExit',
    /^Note: a call of tools\.send was never awaited and did not run\. Add `await` on line \d\.$/,
  ],
];

const FAILS = [
  ['another exit code', 'import sys\nsys.exit(3)', /\(exception\).*exited with 3/s],
  ['a misspelt tool', 'await tools.serach(query="x")', /tools\.serach does not exist\. Did you mean tools\.search\?/],
  ['a positional argument', 'await tools.search("x")', /must be an object.*tools\.search\(\*, query: str/s],
  [
    'two positional arguments',
    'await tools.search("x", 1)',
    /keyword arguments or one dict.*tools\.search\(\*, query: str/s,
  ],
  [
    'a misspelt and a missing argument',
    'await tools.search(qeury="x")',
    /\$\.query.*qeury.*tools\.search\(\*, query: str/s,
  ],
  ['an attribute of a dict', 'r = await tools.search(query="x")\nr.name', /line 2.*\["name"\]/s],
  [
    'a CSV file from Excel',
    'import csv\nfor row in csv.DictReader(["\\ufeffregion,eur", "north,1"]): row["region"]',
    /KeyError: 'region'.*encoding="utf-8-sig"/s,
  ],
  [
    'one with quoted names, in a comprehension',
    'import csv\nrows = list(csv.DictReader([\'\\ufeff"region",eur\', "north,1"]))\n[row["region"] for row in rows]',
    /encoding="utf-8-sig"/,
  ],
  ['parsing twice', 'json.loads(await tools.search(query="x"))', /parsed already/],
  ['a type of the SDK as a constructor', 'await tools.search(query="x", filter=SearchFilter(a=1))', /pass a dict/],
  ['a missing await', 'tools.search(query="x")["name"]', /Await the call first/],
  ['an import of the SDK', 'from sdk import tools', /already there: tools/],
  ['an absent package', 'import polars_absent', /Available: the standard library/],
  ['requests', 'import requests\nrequests.get("http://127.0.0.1:9")', /no network/],
  ['urllib', 'import urllib.request\nurllib.request.urlopen("http://127.0.0.1:9")', /no network/],
  ['subprocess', 'import subprocess\nsubprocess.run(["true"])', /cannot start processes/],
  ['a namespace that was overwritten', 'tools = []\nawait tools.send(to=1)', /`del tools` brings back/],
  ['os.system', 'import os\nos.system("true")', /(cannot start|has no) processes/],
  ['a file outside', 'open("/tmp/polyp-outside", "w")', /PermissionError.*scratch files/s],
];

describe.each(pythons)('$name', async (backend) => {
  const { runtime, run } = await sharedRuntime(backend);

  test.each(RUNS)('%s', (_, code, text, ...[sent]) =>
    expectToShow(runtime, code, text, Array.isArray(sent) ? sent : []),
  );
  test.each(FAILS)('%s fails with the fix', (_, code, pattern) => expectToFail(runtime, code, pattern));

  test.each(['', '\nraise ValueError'])(
    'files that are left open are saved, as at the exit of a script: %j',
    async (ending) => {
      const cwd = folderWith();
      const program = `import gzip, pathlib\na, b, c = open("a", "w"), pathlib.Path("b").open("wb"), gzip.open("c", "wt")\na.write("a"), b.write(b"b"), c.write("c")${ending}`;
      await run(program, { cwd, sandboxPolicy: { mode: 'workspace-write' } });
      const [a, b, c] = ['a', 'b', 'c'].map((name) => readFileSync(join(cwd, name)));
      expect([a, b, gunzipSync(c)].join()).toBe('a,b,c');
    },
  );

  test('a retained run keeps its context variables, and leaves neither its exit nor its redirection behind', async () => {
    const retained = await ownRuntime(backend, { retainState: true });
    const options = { stateOwner: {}, timeoutMs: 20_000 };
    await retained.run(
      'import decimal, io, sys\ndecimal.getcontext().prec = 3\nsys.stdout = io.StringIO()\nsys.exit(0)',
      options,
    );
    const { logs, error } = await retained.run('print(decimal.Decimal(1) / 3)', options);
    expect([logs, error]).toEqual([['0.333'], undefined]);
  });

  test("a traceback has the program's frames alone, with their source", async () => {
    const code =
      '```python\nasync def deliver(to):\n    return await tools.send(to=to)\n\nrows = await deliver(1)\nawait deliver(-1)\n```';
    expect(
      (await runAsModel(runtime, code)).text,
    ).toBe(`Error: code run failed (exception): Traceback (most recent call last):
  File "<program>", line 6, in <module>
    await deliver(-1)
  File "<program>", line 3, in deliver
    return await tools.send(to=to)
ToolCallError: no such address
send returned: list[{id: int, title: str}]
Calls with effects:
- Completed (do not repeat), 1: send({"to":1})
- Failed, 1: send({"to":-1})`);
  });
});
