import { once } from 'node:events';
import { cpSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { transformSync } from 'esbuild';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { SMALL_PNG } from '../../src/testing/conformance/programs.js';
import { command, descendants, folderWith, polyptc, root, untilGone } from '../support/system.js';

const TOOLS = `console.log('loading tools');
export default [
  { name: 'add', description: 'Add.', isConcurrencySafe: true, parameters: { type: 'object' }, execute: ({ a, b }) => a + b },
  { name: 'wait', description: 'Wait.', parameters: { type: 'object' },
    execute: (_, { signal }) => new Promise((resolve) => { signal.onabort = resolve; console.log('waiting') }) },
]`;
const filesystemServer = createRequire(import.meta.url).resolve(
  '@modelcontextprotocol/server-filesystem/dist/index.js',
);

test('a program reaches a tools module, and only its result is on standard output', async () => {
  const cwd = folderWith({
    'tools.mjs': TOOLS,
    'sum.py': '\uFEFFx = """a\r\nb"""\r\nprint(len(x), await tools.add(a=1, b=2))\r\n',
  });
  expect(await polyptc(['run', 'sum.py', '--tools', 'tools.mjs'], { cwd })).toMatchObject({
    stdout: '3 3\n',
    stderr: 'loading tools\n',
    exitCode: 0,
  });
});

test('a tools module that TypeScript compiled to CommonJS gives its tools and its rules', async () => {
  const { code } = transformSync(`${TOOLS}; export const scope = { deny: ['wait'] }`, { format: 'cjs' });
  const cwd = folderWith({ 'tools.cjs': code, 'a.py': 'print(list(tools), await tools.add(a=1, b=2))' });
  expect((await polyptc(['run', 'a.py', '--tools', 'tools.cjs'], { cwd })).stdout).toBe("['add'] 3\n");
});

test('a tools module may import another copy of polyptc, for its images and its renderer', async () => {
  const cwd = folderWith({
    'tools.mjs': `import { imageSchema, renderers, ToolImage } from './dist/index.js';
renderers.register({ ...renderers.get('python'), language: 'toy' });
const image = new ToolImage({ mimeType: 'image/png', data: '${SMALL_PNG}' });
export default [{ name: 'shot', description: '', parameters: {}, output: imageSchema(), execute: () => image }];`,
    'a.py': 'print(type(await tools.shot()).__name__)',
  });
  for (const name of ['dist', 'package.json']) cpSync(join(root, name), join(cwd, name), { recursive: true });
  symlinkSync(join(root, 'node_modules'), join(cwd, 'node_modules'), 'junction');
  const withTools = async (...args) => (await polyptc([...args, '--tools', 'tools.mjs'], { cwd })).stdout;
  expect(await withTools('run', 'a.py')).toBe('Image\n');
  expect(await withTools('golden', 'update', '--language', 'toy')).toContain('now pins the prompt for 1 tool');
});

test('a program from standard input reaches a real MCP server', async () => {
  const cwd = folderWith({ 'data/a.txt': 'hello' });
  const config = { mcpServers: { fs: { command: process.execPath, args: [filesystemServer, join(cwd, 'data')] } } };
  const mcp = join(folderWith({ 'mcp.json': JSON.stringify(config) }), 'mcp.json');
  const input = `(await tools.fs__read_text_file(path="${cwd}/data/a.txt"))["content"]`;
  expect(await polyptc(['run', '-', '--mcp', mcp], { input })).toMatchObject({ stdout: 'hello\n', exitCode: 0 });
});

test('a failed program exits 1, with its output on standard output and its error on standard error', async () => {
  const { stdout, stderr, exitCode } = await polyptc(['run', '-'], { input: 'print("so far")\n1 / 0' });
  expect([stdout, exitCode]).toEqual(['so far\n', 1]);
  expect(stderr).toMatch(/^Error: code run failed \(exception\).*line 2.*ZeroDivisionError/s);
});

test.each([
  [['run'], /missing required argument/],
  [['run', 'absent.py'], /Cannot read absent\.py: there is no such file/],
  [['run', 'a.txt'], /Cannot tell the language/],
  [['run', 'a.py', '--timeout', 'soon'], /Pass milliseconds/],
  [['run', 'a.py', '--backend', 'node'], /python runs on the backends/],
  [['run', 'a.py', '--workspace', 'absent'], /--workspace is 'absent'/],
  [['run', 'a.py', '--tools', 'empty.mjs'], /list of tools as its default export/],
  [['run', 'a.py', '--mcp', 'a.txt'], /a\.txt, line 1/],
  [['run', 'latin.py'], /not UTF-8/],
])('%j is bad usage', async (args, message) => {
  const cwd = folderWith({ 'a.py': '1', 'a.txt': 'x', 'empty.mjs': '', 'latin.py': Buffer.from('"é"', 'latin1') });
  expect(await polyptc(args, { cwd })).toMatchObject({
    exitCode: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});

test('a megabyte of --json arrives whole through a pipe that is read late', async () => {
  const child = execa(process.execPath, [command, 'run', '-', '--json'], {
    input: 'print("x" * 2**20)\nreturn 2**64',
    buffer: false,
  });
  await once(child.stdout, 'readable');
  const json = await text(child.stdout);
  expect(JSON.parse(json).logs[0]).toHaveLength(2 ** 20);
  expect(json).toContain('"value":18446744073709551616');
});

test('--trace draws each call, and --workspace is readable', async () => {
  const cwd = folderWith({ 'tools.mjs': TOOLS, n: '2' });
  const input = 'await asyncio.gather(tools.add(a=1, b=int(open("n").read())), tools.add(a=1, b=1))';
  const { stdout, stderr } = await polyptc(['run', '-', '--tools', 'tools.mjs', '--trace', '--workspace', '.'], {
    cwd,
    input,
  });
  expect(stdout).toBe('[3, 2]\n');
  expect(stderr).toMatch(/1 add \|=+ *\| [\d.]+ ms\n +2 add \| *=+ *\|.*\n2 calls in/);
});

test('Ctrl-C cancels the program and its call, and leaves no process', async () => {
  const cwd = folderWith({ 'tools.mjs': TOOLS });
  const child = polyptc(['run', '-', '--tools', 'tools.mjs'], { cwd, input: 'await tools.wait()' });
  await new Promise((resolve) => child.stderr.on('data', (chunk) => String(chunk).includes('waiting') && resolve()));
  const started = process.platform === 'linux' ? descendants(child.pid) : [];
  child.kill('SIGINT');
  expect(await child).toMatchObject({ exitCode: 130, stderr: expect.stringContaining('tool call aborted') });
  await untilGone(started);
});

test('the demo reads over a hundred files, and sends the model a tiny share of their bytes', async () => {
  const { stdout } = await execa(process.execPath, [join(root, 'examples/demo.js')]);
  const [calls, returned, reached] = /([\d,]+) tool calls.*returned ([\d,]+) bytes\. ([\d,]+) bytes/s
    .exec(stdout)
    .slice(1)
    .map((count) => Number(count.replaceAll(',', '')));
  expect(stdout).toContain(`${calls - 1} files`);
  expect(calls).toBeGreaterThan(100);
  expect(returned / reached).toBeGreaterThan(1000);
});
