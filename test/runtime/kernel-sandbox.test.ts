import { chmodSync, chownSync, readFileSync, renameSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { backends, cpython, hasCPython, ownRuntime } from '../support/backends.js';
import { folderWith } from '../support/system.js';
import { pythonStartedBy, pythonThatImports, venvWith } from '../support/venv.js';

const WRITE = { mode: 'workspace-write' };
/** A Python program that returns those of the statements that are not refused. */
const attempts = (statements) => `import os
done = []
for attempt in ${JSON.stringify(statements)}:
    try: exec(attempt); done.append(attempt)
    except PermissionError: pass
return done`;

describe.runIf(hasCPython)('cpython', () => {
  test('an editable install gives its modules and their data, and nothing else of its project', async () => {
    const secrets = ['.env', 'keys.json', '.git/config', 'data/users.csv', 'shop/.env', 'shop/deep/.token'];
    const project = folderWith({
      ...Object.fromEntries(secrets.map((name) => [name, 'canary'])),
      'single.py': 'n = 1',
      'shop/__init__.py': '',
      'shop/prices.json': '2',
      'shop/deep/cart.py': 'n = 3',
      'space/inner/part.py': 'n = 4',
      'shop.egg-info/PKG-INFO': 'Name: shop\nVersion: 5',
    });
    const outside = folderWith({ key: 'canary', 'mapped/__init__.py': 'n = 6', 'mapped/.env': 'canary' });
    symlinkSync(join(outside, 'key'), join(project, 'planted.py'));
    symlinkSync(outside, join(project, 'planted.egg-info'));
    const finder = `import importlib.util, sys
MAPPING = {"mapped": "${outside}/mapped"}
class Finder:
    def find_spec(name, *_):
        if name in MAPPING: return importlib.util.spec_from_file_location(name, MAPPING[name] + "/__init__.py")
sys.meta_path.append(Finder)`;
    const files = { 'shop.pth': `${project}\nimport __editable___m_finder`, '__editable___m_finder.py': finder };
    const { run } = await ownRuntime(cpython, { pythonBin: await venvWith(files, join(project, '.venv')) });
    const imports = `import importlib.metadata, importlib.resources, single, shop.deep.cart, space.inner.part, mapped
prices = importlib.resources.files("shop").joinpath("prices.json").read_text()
return [single.n, prices, shop.deep.cart.n, space.inner.part.n, importlib.metadata.version("shop"), mapped.n]`;
    expect(await run(imports)).toMatchObject({ value: [1, '2', 3, 4, '5', 6] });
    const paths = [...secrets.map((name) => join(project, name)), join(outside, 'key'), join(outside, 'mapped/.env')];
    const reads = [...paths.map((path) => `open("${path}")`), `os.listdir("${project}")`];
    expect((await run(attempts(reads))).value).toEqual([]);

    writeFileSync(join(project, 'saved'), 'n = 7');
    renameSync(join(project, 'saved'), join(project, 'single.py'));
    expect((await run('import single\nreturn single.n', { cwd: folderWith() })).value).toBe(7);
  });

  test("a worker's memory holds nothing of another run, and its workspace does not list them", async () => {
    const cwd = folderWith();
    vi.stubEnv('TMPDIR', cwd);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { run } = await ownRuntime(cpython, { retainState: true });
    const touch = 'import os\nopen("canary-name", "w").close()\nos.chmod("canary-name", 0o600)\nreturn os.getcwd()';
    const { value: home } = await run(touch, { stateOwner: {} });
    // Backwards, so that the search does not find itself.
    const words = [basename(dirname(home)), 'canary-name', 'polyptc_worker'].map((w) => [...w].reverse().join(''));
    const search = `memory, found = open("/proc/self/mem", "rb", 0), set()
for line in open("/proc/self/maps").readlines():
    start, end = (int(n, 16) for n in line.split()[0].split("-"))
    if " rw" not in line: continue
    try: memory.seek(start); data = memory.read(end - start)[::-1]
    except OSError: continue
    found |= {word for word in ${JSON.stringify(words)} if word.encode() in data}
    del data
return [word[::-1] for word in found]`;
    expect(await run(search, { sandboxPolicy: { mode: 'danger-full-access' } })).toMatchObject({
      value: ['polyptc_worker'],
    });
    const root = dirname(dirname(home));
    const ways = [`os.listdir("${root}")`, `os.chmod("${root}", 0o700)`];
    expect((await run(attempts(ways), { cwd, sandboxPolicy: WRITE })).value).toEqual([]);
  });

  test('where Landlock does not govern truncation, only a file that may be written can be emptied', async () => {
    const { run } = await ownRuntime(cpython, { pythonBin: await pythonThatImports('old_landlock') });
    const cwd = folderWith({ file: 'canary' });
    const opens = ['os.O_RDONLY', '3', 'os.O_WRONLY'].map((mode) => `os.open("file", ${mode} | os.O_TRUNC)`);
    const program = attempts([...opens, 'os.truncate("file", 2)']);
    expect(await run(program, { cwd })).toMatchObject({ value: [], sandbox: { enforcement: 'partial' } });
    expect(readFileSync(join(cwd, 'file'), 'utf8')).toBe('canary');
    expect((await run(program, { cwd, sandboxPolicy: WRITE })).value).toEqual([opens[2], 'os.truncate("file", 2)']);
    expect(readFileSync(join(cwd, 'file'), 'utf8')).toBe('\0\0');
  });
});

describe.each(backends.filter(({ portable }) => !portable))('$name', (backend) => {
  const COPY = [
    'import os, shutil\nshutil.copy("file", "copy")\nos.chmod("file", 0o640)\nos.utime("copy", (5, 5))',
    'const fs = require("fs"); await fs.promises.copyFile("file", "copy"); fs.chmodSync("file", 0o640); fs.utimesSync("copy", 5, 5)',
  ];

  async function copiesOnlyInWorkspace(run, cwd) {
    const outside = join(folderWith({ file: 'canary' }), 'file');
    const { mode } = statSync(outside);
    expect((await run(COPY, { cwd, sandboxPolicy: WRITE })).error).toBeUndefined();
    const [file, copy] = [join(cwd, 'file'), join(cwd, 'copy')];
    expect([readFileSync(copy, 'utf8'), statSync(copy).mtimeMs, statSync(file).mode & 0o777]).toEqual([
      'x',
      5000,
      0o640,
    ]);
    const source = [`import os\nos.chmod("${outside}", 0)`, `require("fs").chmodSync("${outside}", 0)`];
    expect((await run(source, { cwd, sandboxPolicy: WRITE })).error.kind).toBe('exception');
    expect(statSync(outside).mode).toBe(mode);
  }

  test('modes and times can be changed when the seccomp listener is taken', async () => {
    const { run } = await ownRuntime(backend, { pythonBin: pythonStartedBy('taken_listener') });
    await copiesOnlyInWorkspace(run, folderWith({ file: 'x' }));
  });

  test.runIf(process.geteuid?.() === 0)(
    "a root host's program can use a workspace that is another user's",
    async () => {
      const cwd = folderWith({ file: 'x' });
      chmodSync(join(cwd, 'file'), 0o600);
      for (const path of [cwd, join(cwd, 'file')]) chownSync(path, 12345, 12345);
      const { run } = await ownRuntime(backend);
      await copiesOnlyInWorkspace(run, cwd);
      // As when the mounted folder is only a part of the workspace.
      const workspaceRoot = folderWith();
      renameSync(cwd, join(workspaceRoot, 'part'));
      const part = { cwd: join(workspaceRoot, 'part'), sandboxPolicy: { ...WRITE, workspaceRoot } };
      const append = ['open("file", "a")', 'require("fs").appendFileSync("file", "")'];
      expect((await run(append, part)).error).toBeUndefined();
      expect((await run(append, { cwd: part.cwd })).sandbox.denied).toBe(true);
    },
  );
});
