import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { zipSync } from 'fflate';
import { expect, onTestFinished, test, vi } from 'vitest';
import { digestOf } from '../../src/core/protocol/pyodide.js';
import { createRuntime } from '../../src/index.js';
import { findWheels } from '../../src/runtime/packages/wheels.js';
import { cpython, hasCPython, ownRuntime, pyodides } from '../support/backends.js';
import { observedOn } from '../support/runs.js';
import { folderWith } from '../support/system.js';

function wheel(name, source, ...requirements) {
  const metadata = [`Name: ${name}`, 'Version: 1.0', ...requirements.map((each) => `Requires-Dist: ${each}`)];
  const files = {
    [`${name}.py`]: source,
    [`${name}-1.0.dist-info/METADATA`]: metadata.join('\n'),
    [`${name}-1.0.dist-info/WHEEL`]: '',
  };
  const entries = Object.entries(files).map(([path, text]) => [path, new TextEncoder().encode(text)]);
  return zipSync(Object.fromEntries(entries), { mtime: new Date(2020, 0) });
}

const [TOP, BASE] = ['top_level-1.0-py3-none-any.whl', 'base-1.0-py3-none-any.whl'];
const wheels = {
  [TOP]: wheel(
    'top_level',
    'import base\nanswer = base.half * 2',
    'Base (>=1)',
    'absent; extra == "test"',
    'absent; os_name == "nt"',
  ),
  [BASE]: wheel('base', 'half = 21', 'top-level'),
};
const lockOf = (sha256 = digestOf(wheels[BASE])) =>
  JSON.stringify({
    packages: {
      'top-level': { name: 'top-level', file_name: TOP, sha256: digestOf(wheels[TOP]), depends: ['base'] },
      base: { name: 'base', file_name: BASE, sha256 },
    },
  });

async function serving(files) {
  const asked = [];
  const server = createServer(({ url }, response) => {
    asked.push(url);
    const body = files[url.replace('/wheels/', '')];
    response.writeHead(body ? 200 : 404, { connection: 'close' }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => new Promise((resolve) => server.close(resolve));
  onTestFinished(close);
  return { asked, close, url: `http://127.0.0.1:${server.address().port}/wheels` };
}

/** Finds wheels with a cache of the test's own. */
function finder() {
  vi.stubEnv('XDG_CACHE_HOME', folderWith({}));
  onTestFinished(() => void vi.unstubAllEnvs());
  return (source, name = 'top-level') => findWheels([name], source, folderWith({}));
}

const USE = 'import os, tempfile, top_level\nreturn [top_level.answer, tempfile.gettempdir() == os.environ["TMPDIR"]]';

test.each(pyodides)('$name loads a wheel and what it depends on, from a folder', async (backend) => {
  const { run } = await ownRuntime(backend, { packages: ['Top.Level'], packageSource: folderWith(wheels) });
  expect(await run(USE)).toMatchObject({ value: [42, true] });
});

test('Pyodide loads wheels from a server, by its lock file', async () => {
  const { url } = await serving({ ...wheels, 'pyodide-lock.json': lockOf() });
  const { runtime } = await ownRuntime(pyodides[0], { packages: ['top-level'], packageSource: url });
  const [run, observer] = [observedOn(runtime), { agent: {} }];
  const source = `import base, os, tempfile
base.half *= 2
return {"half": base.half, "home": os.environ["HOME"], "name": tempfile.mktemp(dir="/lib")}`;
  expect(await run(USE, { observer })).toMatchObject({ value: [42, true] });
  // An agent's third run follows its second in one process.
  const [second, third] = [await run(source, { observer }), await run(source, { observer })];
  expect(third.value).toMatchObject({ half: 42, home: second.value.home });
  expect(third.value.name).not.toBe(second.value.name);
});

test.each([
  ['a lock file', { 'pyodide-lock.json': lockOf() }],
  ['a listing', { '': `<a href="${TOP}">a</a><a href="${BASE}">b</a>` }],
])('a server with %s is asked for a wheel once, and then need not be there', async (_, index) => {
  const [find, { url, asked, close }] = [finder(), await serving({ ...wheels, ...index })];
  const first = await find(url);
  expect(first.map(({ name }) => name)).toEqual(['top-level', 'base']);
  expect(await find(url)).toEqual(first);
  expect(asked.filter((path) => path.endsWith('.whl'))).toHaveLength(2);
  await close();
  expect(await find(url)).toEqual(first);
});

test('a cached wheel that has changed is fetched again', async () => {
  const [find, { url }] = [finder(), await serving({ ...wheels, 'pyodide-lock.json': lockOf() })];
  const [{ file_name: path }] = await find(url);
  writeFileSync(path, 'other');
  await find(url);
  expect(digestOf(readFileSync(path))).toBe(digestOf(wheels[TOP]));
});

test('a wrong digest, a missing package and a server that is gone are errors that name the fix', async () => {
  const [find, { url, close }] = [finder(), await serving({})];
  const six = JSON.parse(readFileSync('node_modules/pyodide/pyodide-lock.json', 'utf8')).packages.six.file_name;
  await expect(find(folderWith({ ...wheels, 'pyodide-lock.json': lockOf('0'.repeat(64)) }))).rejects.toThrow(
    /base-1.0.* the lock file says 0{64}/,
  );
  await expect(find(folderWith({ [six]: wheels[BASE] }), 'six')).rejects.toThrow(/six-.* the lock file says.*PyPI/);
  expect(
    await find(folderWith({ [six]: wheel('six', ''), 'pyodide-lock.json': '{"packages": {}}' }), 'six'),
  ).toHaveLength(1);
  await expect(find(folderWith({ [TOP]: wheels[TOP] }))).rejects.toThrow(/Base, which top-level needs.*pip download/);
  await expect(find(folderWith({ 'fast-1-cp312-cp312-win_amd64.whl': '' }), 'fast')).rejects.toThrow(
    /not built for this Pyodide/,
  );
  await expect(find(url, 'six')).rejects.toThrow(/six-.*HTTP 404.*packageSource/);
  await close();
  await expect(find(`${url}/other`)).rejects.toThrow(/cannot be reached \(.*ECONNREFUSED.*folder of wheels/);
});

test.runIf(hasCPython)('CPython preloads its packages, and does not start without one', async () => {
  const { run } = await ownRuntime(cpython, { packages: ['wave'] });
  expect((await run('import sys\nreturn "wave" in sys.modules')).value).toBe(true);
  await expect(createRuntime({ ...cpython.options, packages: ['wave', 'no-such'] })).rejects.toThrow(
    /-m pip install no-such`/,
  );
});
