import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { createRuntime } from '../../src/index.js';
import { cpython, hasCPython, ownRuntime, pythonBin, sharedRuntime } from '../support/backends.js';
import { folderWith, library, root, untilGone } from '../support/system.js';

test('a pythonBin that is missing or too old is named, with the fix', async () => {
  await expect(createRuntime({ ...cpython.options, pythonBin: '/absent/python' })).rejects.toThrow(
    /"\/absent\/python" was not found.*pyodide/,
  );
  const old = join(folderWith(), 'python');
  writeFileSync(old, '#!/bin/sh\necho 3.8; echo /old/python', { mode: 0o755 });
  await expect(createRuntime({ ...cpython.options, pythonBin: old })).rejects.toThrow(
    /is Python 3\.8\. Install CPython 3\.10/,
  );
});

describe.runIf(hasCPython)('cpython', async () => {
  const { run } = hasCPython ? await sharedRuntime(cpython) : {};

  test('a worker holds only its own descriptors, and no capability', async () => {
    const source = `import ctypes, os, struct
def is_open(fd):
    try: return bool(os.fstat(fd))
    except OSError: return False
try: os.chroot("."); rooted = True
except OSError: rooted = False
return [[fd for fd in range(256) if is_open(fd)], rooted]`;
    // The standard three, the control channel, a copy of the output, and the event loop's pair.
    expect((await run(source)).value).toEqual([[0, 1, 2, 3, 4, 5, 6], false]);
  });

  test('a file that is open for reading cannot have its mode, times or attributes changed', async () => {
    const source = `import fcntl, os
fd = os.open("file", os.O_RDONLY)
done = []
for attempt in ["os.fchmod(fd, 0)", "os.utime(fd, (1, 1))", "os.fchown(fd, 1, 1)", "os.setxattr(fd, 'user.a', b'1')",
                "fcntl.ioctl(fd, 0x40086602, bytes(8))", "os.open('file', os.O_RDONLY | os.O_TRUNC)", "os.fork()"]:
    try: exec(attempt); done.append(attempt)
    except OSError: pass
return done`;
    expect((await run(source, { cwd: folderWith({ file: 'x' }) })).value).toEqual([]);
  });

  test('threads can print and call tools', async () => {
    const source = `from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(4) as pool:
    print(sum(pool.map(lambda n: asyncio.run(tools.echo(n)), range(100))))
await asyncio.to_thread(print, "from a thread")`;
    expect((await run(source)).logs).toEqual(['4950', 'from a thread']);
  });

  test('a workspace that is made again under the same name is the new one', async () => {
    const cwd = join(folderWith(), 'workspace');
    for (const content of ['first', 'second', 'third']) {
      rmSync(cwd, { recursive: true, force: true });
      mkdirSync(cwd);
      writeFileSync(join(cwd, 'module.py'), `content = "${content}"`);
      expect((await run('import module\nreturn module.content', { cwd })).value).toBe(content);
    }
  });

  test('what a program with full access started ends with it', async () => {
    const { value } = await run('import subprocess\nreturn subprocess.Popen(["sleep", "600"]).pid', {
      sandboxPolicy: { mode: 'danger-full-access' },
    });
    await untilGone([value]);
  });

  test("a virtual environment brings its packages, and a preloaded module's random state is not shared", async () => {
    const venv = folderWith({ secret: 'x' });
    await execa(pythonBin, ['-m', 'venv', '--without-pip', venv]);
    const python = join(venv, 'bin/python');
    const { stdout: packages } = await execa(python, ['-c', 'import site; print(site.getsitepackages()[0])']);
    writeFileSync(join(packages, 'dice.py'), 'import random\nprint("loading")\ngenerator = random.Random()');
    writeFileSync(join(packages, 'banner.pth'), 'import sys; print("a banner\\nwith no end", end="", flush=True)');
    const own = await ownRuntime(cpython, { pythonBin: python, preload: ['dice'] });
    const roll = async () => (await own.run('import sys\nreturn sys.modules["dice"].generator.random()')).value;
    expect(new Set([await roll(), await roll(), await roll()]).size).toBe(3);
    expect((await own.run(`open("${venv}/secret")`)).sandbox.denied).toBe(true);
    await expect(createRuntime({ ...cpython.options, preload: ['absent_module'] })).rejects.toThrow(
      /No module named 'absent_module'/,
    );
  });

  test.runIf(process.env.POLYPTC_TEST_NUMPY)(
    'NumPy and pandas run confined, with fresh random state, and their numbers cross',
    async () => {
      const own = await ownRuntime(cpython, {
        pythonBin: process.env.POLYPTC_TEST_NUMPY,
        preload: ['pandas', 'numpy.random'],
      });
      const source =
        'import numpy as np, pandas as pd\ndf = pd.DataFrame({"a": [1, 2]})\nreturn [df.a.sum(), np.float32(0.5), np.uint64(2**63), (np.eye(300) @ np.eye(300)).sum(), np.random.rand()]';
      const [first, second] = [await own.run(source), await own.run(source)];
      expect(first).toMatchObject({
        value: [3, 0.5, 2n ** 63n, 300, expect.any(Number)],
        sandbox: { enforcement: 'full' },
      });
      expect(first.value[4]).not.toBe(second.value[4]);
      expect((await own.run('import numpy\nreturn {"a": numpy.zeros(2)}')).error.message).toMatch(
        /\$\.a is a ndarray.*tolist/,
      );
      expect((await own.run('import pandas\ninspect(pandas.DataFrame({"a": range(500)}))')).logs).toHaveLength(501);
    },
  );

  test('without Landlock, cpython is sandbox-unavailable and never runs unconfined', async () => {
    const folder = folderWith();
    const script = `import { createRuntime } from '${library}';
      const runtime = await createRuntime(${JSON.stringify(cpython.options)});
      const { error } = await runtime.run(runtime.resolve({ program: 'open("${folder}/ran", "w")', bindings: [] }));
      console.log(JSON.stringify(error));`;
    const { stdout } = await execa(pythonBin, [
      join(root, 'test/support/without_landlock.py'),
      process.execPath,
      '--input-type=module',
      '-e',
      script,
    ]);
    expect(JSON.parse(stdout)).toEqual({
      kind: 'sandbox-unavailable',
      message: expect.stringMatching(/no Landlock.*pyodide/),
    });
    expect(existsSync(join(folder, 'ran'))).toBe(false);
  });

  test.runIf(existsSync('/usr/include/asm-generic/unistd.h'))("the arm64 system call numbers are the kernel's", () => {
    const header = readFileSync('/usr/include/asm-generic/unistd.h', 'utf8');
    const known = new Map(
      [...header.matchAll(/#define __NR(?:3264)?_(\w+) (\d+)/g)].map(([, name, number]) => [name, number]),
    );
    const table = [
      ...readFileSync(join(root, 'python-worker/sandbox/syscalls.py'), 'utf8').matchAll(/(\w+):\d+:(\d+)/g),
    ];
    const checked = table.filter(([, name]) => known.has(name));
    expect(checked.length).toBeGreaterThan(100);
    expect(checked.map(([, name, number]) => [name, number])).toEqual(
      checked.map(([, name]) => [name, known.get(name)]),
    );
  });
});
