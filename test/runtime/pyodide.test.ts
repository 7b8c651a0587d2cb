import { readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { PtcExecutor } from '../../src/index.js';
import { cpython, hasCPython, nodes, ownRuntime, pyodides } from '../support/backends.js';
import { tool } from '../support/executor.js';
import { folderWith } from '../support/system.js';

afterEach(() => vi.unstubAllEnvs());

// Each of these starts Pyodide from nothing several times.
const slow = test.runIf(process.env.POLYPTC_TEST_SLOW);

test('auto falls to Pyodide without CPython, and the prompt is the same', async () => {
  const { runtime } = await ownRuntime({ options: { language: 'python', pythonBin: '/absent/python' } });
  expect(runtime.backend).toBe('pyodide');
  if (!hasCPython) return;
  const promptOn = (ptcRuntime) => new PtcExecutor({ ptcRuntime, tools: [tool('a', () => 1)] }).prompt();
  expect(promptOn(runtime)).toEqual(promptOn((await ownRuntime(cpython)).runtime));
});

slow('a snapshot is cached, passed over once it is changed, and made again', async () => {
  const cache = join(folderWith(), 'polyptc');
  vi.stubEnv('XDG_CACHE_HOME', join(cache, '..'));
  const options = { preload: ['colorsys'] };
  const source = 'import random, sys\nreturn ["colorsys" in sys.modules, random.random()]';
  const first = await ownRuntime(pyodides[0], options);
  const [name] = readdirSync(cache);
  const { size } = statSync(join(cache, name));
  writeFileSync(join(cache, name), Buffer.alloc(size));
  const values = [(await first.run(source)).value, (await first.run(source)).value];
  await first.runtime.dispose();

  values.push((await (await ownRuntime(pyodides[0], options)).run(source)).value);
  expect(values.map(([preloaded]) => preloaded)).toEqual([true, true, true]);
  expect(new Set(values.map(([, random]) => random)).size).toBe(3);
  expect(readdirSync(cache).map((each) => readFileSync(join(cache, each)).some(Boolean))).toEqual([true]);
});

slow('a cache that cannot be written costs only time, and a module that cannot be preloaded is named', async () => {
  vi.stubEnv('XDG_CACHE_HOME', join(folderWith({ file: '' }), 'file'));
  expect((await (await ownRuntime(pyodides.at(-1))).run('return 1')).value).toBe(1);
  await expect(ownRuntime(pyodides[0], { preload: ['pandas'] })).rejects.toThrow(/pandas/);
});

test('time zones work on a system that has no files for them', async () => {
  vi.stubEnv('TZDIR', folderWith());
  const { run } = await ownRuntime(pyodides.at(-1));
  const source = `import datetime, os, zoneinfo
zones = ["Europe/Paris", "America/Argentina/Buenos_Aires", "UTC"]
times = [datetime.datetime(2024, 7, 1, tzinfo=zoneinfo.ZoneInfo(zone)).strftime("%Z %z") for zone in zones]
return [os.path.isdir("/usr/share/zoneinfo"), *times, "Asia/Tokyo" in zoneinfo.available_timezones()]`;
  expect(await run(source)).toMatchObject({ value: [false, 'CEST +0200', '-03 -0300', 'UTC +0000', true] });
});

test('a host can demand full enforcement', async () => {
  const { run } = await ownRuntime(nodes.at(-1), { minEnforcement: 'full' });
  expect((await run('return 1')).error).toEqual({
    kind: 'sandbox-unavailable',
    message: expect.stringContaining('Landlock'),
  });
});

describe.each([...pyodides, ...nodes])('$name', (backend) => {
  test("the table holds for a program that has the worker's own JavaScript", async () => {
    const [outside, cwd] = [folderWith({ file: 'content' }), folderWith({ file: 'content' })];
    symlinkSync(outside, join(cwd, 'link'));
    symlinkSync(join(outside, 'new'), join(cwd, 'dangling'));
    const opened = (handle) => `const handle = ${handle}; if (typeof handle === "number") throw handle`;
    const attempts = {
      inside: 'fs.readFileSync("file")',
      read: `fs.readFileSync("${outside}/file")`,
      link: 'fs.readFileSync(Buffer.from("link/file"))',
      upwards: `fs.readFileSync("link/../${outside.split('/').at(-1)}/file")`,
      list: 'fs.readdirSync("link/")',
      walk: 'if (!fs.readdirSync(".", { recursive: true }).includes("link/file")) throw 0',
      copy: 'fs.cpSync("link", process.env.TMPDIR + "/copy", { recursive: true, dereference: true })',
      dangling: 'fs.writeFileSync("dangling", "x")',
      mode: 'fs.chmodSync("link/file", 0)',
      process: 'mod("child_process").execFileSync("true")',
      signal: `process._kill(${process.pid}, 0) === 0 || fail()`,
      priority: `mod("os").getPriority(${process.pid})`,
      tcp: opened('mod("net")._createServerHandle("127.0.0.1", 0, 4)'),
      sqlite: `new (mod("node:sqlite").DatabaseSync)("${outside}/db").exec("create table a(b)")`,
    };
    const script = `((mod, fs) => JSON.stringify([${Object.entries(attempts).map(([name, code]) => `(() => { try { ${code}; return "${name}" } catch {} })()`)}].filter(Boolean)))(process.getBuiltinModule, process.getBuiltinModule("fs"))`;
    const source = [
      `import js\nreturn js.process.getBuiltinModule("vm").runInThisContext(${JSON.stringify(script)})`,
      `return ${script}`,
    ];
    const { run } = await ownRuntime(backend);
    expect(await run(source, { cwd, sandboxPolicy: { mode: 'workspace-write' } })).toMatchObject({
      value: '["inside"]',
    });
    expect([readdirSync(outside), statSync(join(outside, 'file')).mode & 0o400]).toEqual([['file'], 0o400]);
  });
});
