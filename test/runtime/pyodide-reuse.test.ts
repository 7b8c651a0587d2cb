import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { createRuntime } from '../../src/index.js';
import { pyodides } from '../support/backends.js';
import { observedOn } from '../support/runs.js';
import { folderWith } from '../support/system.js';

// Each process has a home of its own.
const HOME = 'import os\nreturn os.environ["HOME"]';
const FRAMES = 'import os, struct, sys\nlink = sys.stdout.buffer._link\n';

const LOOK = `import builtins, decimal, gc, math, os, signal, sys
print("out"); print("err", file=sys.stderr)
spare = os.open("/dev/null", os.O_RDONLY)
return [sorted(globals()), hasattr(builtins, "left"), hasattr(math, "left"), os.environ.get("LEFT"), json.dumps([1]),
    "colorsys" in sys.modules, decimal.getcontext().prec, gc.isenabled(), sys.getrecursionlimit(), spare,
    str(signal.getsignal(signal.SIGUSR1)), os.listdir(), os.getcwd() == os.environ["HOME"], os.listdir("/lib"),
    os.path.getsize(sys.path[1]), open(sys.path[1], "rb").read(4).hex(), os.stat("/dev/urandom").st_atime <= os.stat("/dev/polyptc-frames").st_ctime,
    await asyncio.gather(tools.echo(1), tools.echo(2))]`;

const [KEPT, ENDED] = [true, false];
const RESIDUES = [
  [
    'variables, modules and settings',
    KEPT,
    `import builtins, colorsys, decimal, gc, math, os, signal, sys
left = builtins.left = math.left = os.environ["LEFT"] = "left"
json.dumps = print = None; decimal.getcontext().prec = 3; gc.disable(); sys.setrecursionlimit(300)
signal.signal(signal.SIGUSR1, lambda *_: None); sys.stdout = None`,
  ],
  ['an open file', KEPT, 'import os\nos.open("/dev/null", os.O_RDONLY)'],
  ['a device that was read', KEPT, 'open("/dev/urandom", "rb").read(1)'],
  ['questions about the system', KEPT, 'import os, shutil\nos.getuid(), shutil.disk_usage(".")'],
  ['open calls and tasks', KEPT, 'for _ in range(3): asyncio.ensure_future(tools.never())\nawait tools.echo(1)\n1 / 0'],
  ['some memory', KEPT, 'left = b"left" * 5_000_000'],
  ['much memory', ENDED, 'left = b"left" * 40_000_000'],
  ['a scratch file', ENDED, 'open("left", "w").close()'],
  ['a change to the standard library', ENDED, 'import sys\nopen(sys.path[1], "r+b").truncate(1)'],
  [
    'a descriptor made writable',
    ENDED,
    'import fcntl, os, sys\nfile = os.open(sys.path[1], 0); fcntl.fcntl(file, fcntl.F_SETFL, os.O_RDWR); os.write(file, b"left")',
  ],
  ['output after its end', ENDED, `${FRAMES}sys.setprofile(lambda *_, write=link.write_output: write(b"."))`],
  ['another working folder', ENDED, 'import os\nos.chdir("/lib")'],
  ['a closed descriptor', ENDED, 'import os\nos.close(2)'],
  ['JavaScript', ENDED, 'import js\njs.left = 1'],
  ['a forged greeting', ENDED, `${FRAMES}link.send(struct.pack("<IBII", 0, 16, 2, 0))`],
  [
    'JavaScript behind half a frame',
    ENDED,
    `${FRAMES}link.send(struct.pack("<IBII", 13, 30, 0, 0))\nimport js\njs.left = 1`,
  ],
  [
    'half a frame unread',
    ENDED,
    `${FRAMES}link.send(struct.pack("<IBII", 2, 17, 1, 0) + b"{}"); os.read(link.descriptor, 14)`,
  ],
];

describe.each(pyodides.slice(-1))('$name', async (backend) => {
  const starting = createRuntime(backend.options);
  afterAll(async () => (await starting).dispose());
  const run = observedOn(await starting);
  const tools = { echo: (value) => value, never: () => new Promise(() => {}) };
  const runAs = (agent, request) => (source) => run(source, { tools, observer: { agent }, ...request });
  const ada = runAs({});
  const fresh = await ada(LOOK);

  test.each(RESIDUES)('the next run sees nothing of %s', async (_, isKept, source) => {
    const { value: home } = await ada(HOME);
    await ada(source);
    const [seen, { value: nextHome }] = [await ada(LOOK), await ada(HOME)];
    expect(fresh.error).toBeUndefined();
    expect(seen).toEqual(fresh);
    expect(nextHome === home).toBe(isKept);
  });

  test('each run has its own random numbers', async () => {
    const source = 'import random\nreturn random.random()';
    expect((await ada(source)).value).not.toBe((await ada(source)).value);
  });

  test('two agents never share a process, and neither do runs with no agent', async () => {
    const [bob, nobody] = [runAs({}), runAs(undefined)];
    const homes = [];
    for (const who of [ada, bob, bob, nobody, nobody, ada, bob]) homes.push((await who(HOME)).value);
    expect(homes.map((home) => homes.indexOf(home))).toEqual([0, 1, 2, 3, 4, 0, 2]);
  });

  test('a run sees the workspace as it is now', async () => {
    const cwd = folderWith({ entry: 'text' });
    const inFolder = runAs({}, { cwd });
    const source = 'import os\nreturn [os.environ["HOME"], os.path.isdir("entry") and os.listdir("entry")]';
    await inFolder(source);
    const [home] = (await inFolder(source)).value;
    rmSync(join(cwd, 'entry'));
    mkdirSync(join(cwd, 'entry'));
    writeFileSync(join(cwd, 'entry', 'new'), '');
    expect((await inFolder(source)).value).toEqual([home, ['new']]);
  });
});
