import { readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { backends, hasCPython, nodes, ownRuntime, pythonBin } from '../support/backends.js';
import { inOwnHost } from '../support/host.js';
import { folderWith, root } from '../support/system.js';
import { venvWith } from '../support/venv.js';

describe.each(backends.filter(({ name }) => name !== 'pyodide'))('$name', (backend) => {
  test('a workspace that is named through a link can be used by that name, and no more', async () => {
    const folder = folderWith({ 'real/work/file': 'x', 'real/canary': 'x' });
    symlinkSync(join(folder, 'real'), join(folder, 'link'));
    symlinkSync(join(folder, 'real/canary'), join(folder, 'real/work/out'));
    const cwd = join(folder, 'link/work');
    const { run } = await ownRuntime(backend);
    const copy = (from) => [
      `with open("${cwd}/copy", "w") as file: file.write(open("${cwd}/${from}").read())`,
      `const fs = require("fs"); fs.writeFileSync("${cwd}/copy", fs.readFileSync("${cwd}/${from}"))`,
    ];
    const write = { cwd, sandboxPolicy: { mode: 'workspace-write' } };
    expect((await run(copy('file'), write)).error).toBeUndefined();
    expect(readFileSync(join(cwd, 'copy'), 'utf8')).toBe('x');
    expect((await run(copy('out'), write)).error.kind).toBe('exception');
    expect((await run(copy('file'), { cwd })).sandbox.denied).toBe(true);
  });
});

test('on the portable sandbox, a file can be written with flush', async () => {
  const { run } = await ownRuntime(nodes.at(-1));
  const source = `const fs = require("fs"), flush = true;
    fs.writeFileSync("file", "old", { flush });
    fs.writeFileSync("file", "a", { flush });
    fs.appendFileSync("file", "b", { flush });
    await fs.promises.appendFile("file", "c", { flush });
    await require("util").promisify(fs.appendFile)("file", "d", { flush });
    await require("events").once(fs.createWriteStream("file", { flags: "a", flush }).end("e"), "close");
    try { fs.writeFileSync("file", "", { flag: "wx", flush }) } catch ({ code }) { return [code, fs.readFileSync("file", "utf8")] }`;
  expect(await run(source)).toMatchObject({ value: ['EEXIST', 'abcde'] });
});

test("on the portable sandbox, Node's other ways to a file keep to the policy", async () => {
  const [outside, cwd] = [folderWith({ env: 'CANARY=1' }), folderWith({ file: 'x', 'own.env': 'OWN=1' })];
  symlinkSync(join(outside, 'env'), join(cwd, '.env'));
  symlinkSync(outside, join(cwd, 'link'));
  const { mtimeMs } = statSync(join(cwd, 'file'));
  const { run } = await ownRuntime(nodes.at(-1));
  const source = `const handle = await require("fs").promises.open("file"), codes = [];
    for (const attempt of [
      () => process.loadEnvFile(),
      () => process.loadEnvFile("link/env"),
      () => process.report.writeReport("link/report"),
      () => require("v8").writeHeapSnapshot("link/heap"),
      () => handle.utimes(5, 5),
    ]) try { await attempt() } catch ({ code }) { codes.push(code) }
    await handle.close();
    process.loadEnvFile("own.env");
    return [codes, process.env.CANARY ?? null, process.env.OWN]`;
  const result = await run(source, { cwd, sandboxPolicy: { mode: 'workspace-write' } });
  expect(result).toMatchObject({ value: [Array(5).fill('EACCES'), null, '1'] });
  expect([readdirSync(outside), statSync(join(cwd, 'file')).mtimeMs]).toEqual([['env'], mtimeMs]);
});

test.runIf(hasCPython)('without Landlock, a named pythonBin is not swapped for Pyodide', async () => {
  async function main({ createRuntime }, pythonBin) {
    const refusal = await createRuntime({ language: 'python', pythonBin }).catch((error) => error.message);
    const runtime = await createRuntime({ language: 'python', pythonBin, sandboxMode: 'danger-full-access' });
    const { value } = await runtime.run(runtime.resolve({ program: 'import own\nreturn own.n', bindings: [] }));
    await runtime.dispose();
    return [refusal, value];
  }
  const launcher = [pythonBin, join(root, 'test/support/without_landlock.py')];
  expect(await inOwnHost(main, await venvWith({ 'own.py': 'n = 1' }), { launcher })).toEqual([
    expect.stringMatching(/no Landlock.*backend: 'pyodide'/),
    1,
  ]);
});

test.runIf(process.env.POLYPTC_TEST_CONDA_NODE)("conda-forge's Node starts its workers", async () => {
  async function main({ createRuntime }, options) {
    const runtime = await createRuntime(options);
    const { value, sandbox } = await runtime.run(runtime.resolve({ program: 'return 1', bindings: [] }));
    await runtime.dispose();
    return [value, sandbox.enforcement];
  }
  expect(await inOwnHost(main, nodes[0].options, { node: process.env.POLYPTC_TEST_CONDA_NODE })).toEqual([1, 'full']);
});
