// next.js FOLDER TARBALL: builds a standalone Next.js app in each usual way, and asks a copy of it to run programs.
import { deepEqual } from 'node:assert/strict';
import { on, once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';

const ROUTE = `import { createRuntime, PtcExecutor } from 'polyptc';
import { connectMcp } from 'polyptc/mcp';
import { openStore } from 'polyptc/store';

export async function POST(request) {
  const ptcRuntime = await createRuntime(await request.json());
  const store = await openStore(':memory:');
  const mcp = await connectMcp({});
  const add = { name: 'add', description: '', parameters: { type: 'object', properties: { a: { type: 'number' } } }, execute: ({ a }) => a + 2 };
  const executor = new PtcExecutor({ ptcRuntime, tools: [add] });
  const call = { id: 'c', name: 'run_code', arguments: { code: 'return await tools.add({ "a": 1 })', description: '' } };
  const { results } = await executor.execute({ calls: [call] });
  const answer = [executor.prompt().system.includes('add('), results[0].content[0].text];
  await executor.dispose();
  await Promise.all([ptcRuntime.dispose(), mcp.dispose(), store.close()]);
  return Response.json(answer);
}
`;
const BUILDS = {
  Turbopack: { flags: [], config: {} },
  webpack: { flags: ['--webpack'], config: {} },
  'polyptc left out of the bundle': { flags: [], config: { serverExternalPackages: ['polyptc'] } },
};
const RUNTIMES = [
  { language: 'python', backend: 'cpython' },
  { language: 'python', backend: 'pyodide' },
  { language: 'typescript' },
];

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

async function ask(copy) {
  const port = await freePort();
  const server = execa('node', ['server.js'], {
    cwd: copy,
    env: { HOSTNAME: '127.0.0.1', PORT: port },
    stderr: 'inherit',
    reject: false,
  });
  try {
    for await (const [text] of on(server.stdout, 'data', { close: ['end'] })) if (text.includes('Ready')) break;
    for (const options of RUNTIMES) {
      const response = await fetch(`http://127.0.0.1:${port}/run`, { method: 'POST', body: JSON.stringify(options) });
      deepEqual([options, await response.text()], [options, '[true,"3"]']);
    }
  } finally {
    server.kill();
    await server;
  }
}

const [cwd, tarball] = process.argv.slice(2);
mkdirSync(join(cwd, 'app/run'), { recursive: true });
writeFileSync(join(cwd, 'package.json'), '{"type": "module"}');
writeFileSync(join(cwd, 'app/run/route.js'), ROUTE);
for (const old of ['node_modules/polyptc', 'package-lock.json'])
  rmSync(join(cwd, old), { recursive: true, force: true });
await execa('npm', ['install', 'next@16', 'react', 'react-dom', tarball], { cwd });

for (const [name, { flags, config }] of Object.entries(BUILDS)) {
  writeFileSync(join(cwd, 'next.config.js'), `export default ${JSON.stringify({ output: 'standalone', ...config })};`);
  const { all } = await execa('next', ['build', ...flags], { cwd, localDir: cwd, preferLocal: true, all: true });
  if (/warning/i.test(all)) console.log(all);
  const copy = mkdtempSync(join(tmpdir(), 'standalone-'));
  cpSync(join(cwd, '.next/standalone'), copy, { recursive: true, verbatimSymlinks: true });
  // A build may remember where it was made.
  renameSync(cwd, `${cwd}-away`);
  try {
    await ask(copy);
  } finally {
    renameSync(`${cwd}-away`, cwd);
    rmSync(copy, { recursive: true });
  }
  console.log(`${name}: a copy of the standalone build runs programs on all three backends.`);
}
