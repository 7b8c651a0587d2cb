// Installs the package from `npm pack` and from a git URL, with no optional peer, and runs it with no Python.
import { deepEqual, equal } from 'node:assert/strict';
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';

const CONSUMER = `import { createRuntime, defineTool, PtcExecutor } from 'polyptc';
import type { PtcDispatchEvent } from 'polyptc/client';
import 'polyptc/mcp';
import 'polyptc/openapi';
import 'polyptc/run-code';
import 'polyptc/testing';
import 'polyptc/types';
import * as z from 'zod';

const ptcRuntime = await createRuntime({ language: 'python' });
const add = defineTool({ name: 'add', description: '', parameters: z.object({ a: z.number() }), execute: ({ a }) => a + 2 });
const executor = new PtcExecutor({ ptcRuntime, tools: [add] });
executor.on('tool/ptc-dispatch', ({ name }: PtcDispatchEvent) => console.log(name, executor.prompt().system.includes('def add')));
const { results } = await executor.execute({ calls: [{ id: 'c', name: 'run_code', arguments: { code: 'await tools.add(a=1)', description: '' } }] });
console.log(ptcRuntime.backend, JSON.stringify(results[0]?.content));
`;

const scratch = mkdtempSync(join(tmpdir(), 'package-'));
try {
  const { stdout: packed } = await execa('npm', ['pack', '--silent', '--pack-destination', scratch]);
  // A repository of the files as they are now, committed or not.
  const git = execa({ env: { GIT_DIR: join(scratch, 'repo.git'), GIT_WORK_TREE: resolve('.') } });
  await git`git init --quiet`;
  await git`git add --all`;
  await git`git -c user.name=ci -c user.email=ci@example.com commit --quiet --message package`;
  const onlyNode = join(scratch, 'bin');
  mkdirSync(onlyNode);
  symlinkSync(process.execPath, join(onlyNode, 'node'));

  const sources = {
    tarball: join(scratch, packed.split('\n').at(-1)),
    git: `git+${pathToFileURL(join(scratch, 'repo.git'))}`,
  };
  for (const [name, source] of Object.entries(sources)) {
    const cwd = join(scratch, name);
    mkdirSync(cwd);
    writeFileSync(join(cwd, 'package.json'), '{"type": "module"}');
    writeFileSync(join(cwd, 'main.ts'), CONSUMER);
    await execa('npm', ['install', source, '@types/node@20'], { cwd });
    deepEqual(
      ['ai', '@deepseek-ai', '@langchain', '@openai'].filter((peer) => existsSync(join(cwd, 'node_modules', peer))),
      [],
    );
    await execa(
      resolve('node_modules/.bin/tsc'),
      '--strict --skipLibCheck --module nodenext --types node main.ts'.split(' '),
      { cwd },
    );

    const bare = execa({ cwd, env: { PATH: onlyNode } });
    // These need their peers, so they can only be found.
    for (const entry of ['ai-sdk', 'langchain', 'openai-agents'])
      createRequire(join(cwd, 'main.js')).resolve(`polyptc/${entry}`);
    equal((await bare`node main.js`).stdout, 'add true\npyodide [{"type":"text","text":"3"}]');
    equal(
      (await bare({ input: '1 + 1 as number' })`node_modules/.bin/polyptc run - --language typescript`).stdout,
      '2',
    );
    console.log(`Installed from the ${name}, it type-checks and runs both languages with no Python.`);
  }
} finally {
  rmSync(scratch, { recursive: true });
}
