import { readdirSync, readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { createCodeTool } from '../../src/adapters/ai-sdk.js';
import { SMALL_PNG } from '../../src/testing/conformance/programs.js';
import { nodes, ownRuntime } from '../support/backends.js';
import { command, folderWith, polyptc } from '../support/system.js';

const code = 'attach(Buffer.from("new text"), "../a.txt")';

test('run saves files and images under --out, even after a failure, and replaces nothing', async () => {
  const cwd = folderWith({
    'a.txt': 'old',
    'p.ts': `${code}; inspect(Image(Buffer.from("${SMALL_PNG}", "base64"))); JSON.parse("")`,
  });
  expect(await polyptc(['run', 'p.ts', '--out', '.'], { cwd })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/Saved .*a-2\.txt/),
  });
  expect(readdirSync(cwd)).toEqual(['a-2.txt', 'a.txt', 'p.ts', 'shown-1.png']);
  expect(['a.txt', 'a-2.txt'].map((name) => readFileSync(`${cwd}/${name}`, 'utf8'))).toEqual(['old', 'new text']);
  const { stdout, stderr } = await polyptc(['run', 'p.ts', '--json'], { cwd });
  expect([JSON.parse(stdout).files, stderr]).toEqual([
    [{ name: 'a.txt', mimeType: 'text/plain', size: 8 }],
    expect.stringContaining('--out DIR'),
  ]);
  expect(await polyptc(['run', 'p.ts', '--out', 'a.txt'], { cwd })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('--out needs a folder'),
  });
});

test('serve saves files under --out, and tells the model only where', async () => {
  const cwd = folderWith({ 'tools.mjs': 'export default []' });
  const args = [command, 'serve', '--tools', 'tools.mjs', '--language', 'typescript', '--out', 'out'];
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, stderr: 'ignore' }));
  onTestFinished(() => client.close());
  expect((await client.listTools()).tools[0].description).toContain('os.tmpdir');
  expect((await client.callTool({ name: 'run_code', arguments: { code } })).content).toEqual([
    { type: 'text', text: 'Files for the user: a.txt (8 bytes).' },
    { type: 'text', text: expect.stringMatching(/^Saved .*out\/a\.txt$/) },
  ]);
  expect(readFileSync(`${cwd}/out/a.txt`, 'utf8')).toBe('new text');
});

test('render names --packages', async () => {
  const cwd = folderWith({ 'tools.mjs': 'export default []' });
  expect((await polyptc(['render', '--tools', 'tools.mjs', '--packages', 'pandas, numpy'], { cwd })).stdout).toContain(
    'numpy, pandas.',
  );
});

test('the AI SDK tool gives files to onFiles, or else says that they were dropped', async () => {
  const { runtime: ptcRuntime } = await ownRuntime(nodes[0]);
  const got = [];
  const execute = async (onFiles) =>
    (await createCodeTool({ ptcRuntime, tools: {}, onFiles })).execute({ code }, { toolCallId: 'c', messages: [] });
  expect(await execute((files) => got.push(...files))).toBe('Files for the user: a.txt (8 bytes).');
  expect(got).toMatchObject([{ name: 'a.txt' }]);
  expect(await execute()).toContain('the user did not get them');
});
