import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { deferred } from '../support/executor.js';
import { modern, odd, official } from '../support/servers.js';
import { command, descendants, folderWith, polyptc, untilGone } from '../support/system.js';

const configOf = (mcpServers) => join(folderWith({ 'mcp.json': JSON.stringify({ mcpServers }) }), 'mcp.json');

/** In TypeScript, which starts quickly on any machine, unless the flags say otherwise. */
async function serve(servers, flags = [], options = {}) {
  const args = [command, 'serve', '--mcp', configOf(servers), '--language', 'typescript', ...flags];
  const transport = new StdioClientTransport({
    command: process.execPath,
    args,
    env: { PATH: process.env.PATH },
    stderr: 'ignore',
  });
  const client = new Client({ name: 'test', version: '1' }, options);
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = (code, extra) => client.callTool({ name: 'run_code', arguments: { code, description: 'Test' } }, extra);
  const listed = async () => (await client.listTools()).tools[0];
  return { client, transport, call, listed, text: async (code) => (await call(code)).content[0].text };
}

test('one program spans the official filesystem, memory and everything servers', async () => {
  const folder = folderWith({ 'name.txt': 'Ada' });
  const memory = { ...official('memory'), env: { MEMORY_FILE_PATH: join(folder, 'memory.jsonl') } };
  const { client, call, listed, text } = await serve(
    { fs: official('filesystem', folder), memory, all: official('everything') },
    ['--language', 'python'],
  );

  const { name, description, annotations } = await listed();
  expect([name, annotations.readOnlyHint, annotations.destructiveHint]).toEqual(['run_code', false, true]);
  expect(description.length).toBeLessThan(2048);
  expect([client.getInstructions(), description].map((shown) => shown.includes('Scratch files'))).toEqual([
    false,
    true,
  ]);
  expect(description.slice(0, 500)).toContain('sdk.describe');
  await text('tools.fs__read_text_file, tools.memory__read_graph, tools.all__echo');
  expect(await text('await sdk.search("")')).toMatch(/all__echo.*fs__read_text_file.*memory__read_graph/s);
  expect(await text('await sdk.describe(["fs__read_text_file"])')).toContain('async def fs__read_text_file');

  const { content, isError } = await call(`name = (await tools.fs__read_text_file(path="${folder}/name.txt"))["content"]
await tools.memory__create_entities(entities=[{"name": name, "entityType": "person", "observations": []}])
print((await tools.memory__read_graph())["entities"][0]["name"])
inspect((await tools.all__get_tiny_image())[1])`);
  expect([isError, content]).toEqual([
    false,
    [{ type: 'text', text: 'Ada' }, expect.objectContaining({ type: 'image', mimeType: 'image/png' })],
  ]);
  expect(await call('1 / 0')).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('ZeroDivisionError') }],
  });
});

test('allow and deny lists decide the SDK, the calls and the annotations', async () => {
  const folder = folderWith({ a: 'x' });
  const flags = ['--allow', 'fs__read_*,fs__write_file', '--deny', '*write*'];
  const { listed, text } = await serve({ fs: official('filesystem', folder) }, flags);
  await text('tools.fs__read_text_file');
  expect((await listed()).annotations).toMatchObject({ readOnlyHint: true, destructiveHint: false });
  expect(await text('await sdk.search("")')).not.toMatch(/fs__write|fs__list/);
  expect(await text(`await tools.fs__write_file({ path: "${folder}/b", content: "" })`)).toContain('does not exist');
  expect(await text(`(await tools.fs__read_text_file({ path: "${folder}/a" })).content`)).toBe('x');
  expect(existsSync(join(folder, 'b'))).toBe(false);
});

test('a deny entry that matches nothing is bad usage, as is serving no tools', async () => {
  expect(await polyptc(['serve', '--mcp', configOf({ odd }), '--deny', 'leak'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('Did you mean odd__leak?'),
  });
  expect((await polyptc(['serve', '--mcp', configOf({ odd }), '--ask', 'odd__lek'], { input: '' })).exitCode).toBe(2);
  expect((await polyptc(['serve'])).exitCode).toBe(2);
});

test('a short SDK is in the description whole, and a writable sandbox is not read-only', async () => {
  const { listed, call } = await serve({ odd }, ['--allow', 'odd__hang', '--sandbox', 'workspace-write']);
  await call('tools.odd__hang');
  expect(await listed()).toMatchObject({
    description: expect.stringContaining('odd__hang('),
    annotations: { readOnlyHint: false },
  });
});

test.each([[{}], [{ versionNegotiation: { mode: 'auto' } }]])(
  'progress is reported, and a cancellation reaches the server behind, with %j',
  async (options) => {
    const { call, text } = await serve({ odd }, [], options);
    const caller = new AbortController();
    const messages = [];
    const onprogress = ({ message }) => {
      messages.push(message);
      caller.abort();
    };
    await expect(call('await tools.odd__hang()', { onprogress, signal: caller.signal })).rejects.toThrow();
    expect(messages).toEqual(['Call 1: odd__hang']);
    expect(await text('(await tools.odd__cancelled()).length')).toBe('1');
  },
);

test('state is kept for the connection on request only', async () => {
  const [kept, fresh] = await Promise.all([serve({ odd }, ['--retain-state']), serve({ odd })]);
  for (const { call } of [kept, fresh]) await call('const x = 41');
  expect(await kept.text('x + 1')).toBe('42');
  expect(await fresh.text('x + 1')).toContain('ReferenceError');
});

test('a change of tools is passed on, and told to the model', async () => {
  const { client, call, listed } = await serve({ odd });
  const changed = deferred();
  await call('tools.odd__change');
  client.setNotificationHandler('notifications/tools/list_changed', changed.resolve);
  const first = await call('await tools.odd__change()');
  await changed.promise;
  expect((await listed()).description).toContain('odd__added');
  expect(JSON.stringify([first, await call('1')])).toContain('odd__added');
});

test.runIf(process.platform === 'linux')('it ends with its client, and takes its processes along', async () => {
  const { client, transport, text } = await serve({ odd });
  await text('await tools.odd__pids()');
  const started = [transport.pid, ...descendants(transport.pid)];
  await client.close();
  await untilGone(started);
});

const ERAS = [
  ['2025', {}],
  ['2026', { versionNegotiation: { mode: { pin: '2026-07-28' } } }],
];
const MODULE = `
const tool = (name, execute, extra) => ({ name, description: name, parameters: { type: 'object' }, execute, ...extra });
const gate = {};
gate.opened = new Promise((open) => Object.assign(gate, { open }));
export default [
  tool('pay', ({ to }) => 'paid ' + to, { needsApproval: true }),
  tool('ping', () => 'pong', { direct: true }),
  tool('wait', () => gate.opened),
  tool('open', () => gate.open('opened')),
  ...['denied', 'guarded', 'hidden', 'private'].map((name) => tool(name, () => name)),
];
export const policy = ({ name }) => (name === 'denied' ? 'deny' : 'allow');
export const guards = [({ name }) => (name === 'guarded' ? 'not today' : undefined)];
export const outputPolicy = ({ name }) => (name === 'private' ? { value: 'redacted' } : undefined);
export const scope = () => ({ deny: ['hidden'] });`;
const withModule = () => ['--tools', join(folderWith({ 'tools.mjs': MODULE }), 'tools.mjs')];

test("it answers beside a mute server and a broken one, side by side, under a module's rules", async () => {
  const mute = { command: process.execPath, args: ['-e', 'process.stdin.resume()'] };
  const { client, call, text } = await serve({ mute, gone: { command: 'absent-command' } }, withModule());
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(['run_code', 'ping']);
  expect(tools[0].description).toContain('also has the tools of mute');
  expect((await client.callTool({ name: 'ping' })).content).toEqual([{ type: 'text', text: 'pong' }]);
  expect((await call('await tools.gone__a()')).content[1].text).toMatch(/"gone" did not start.*not found/);

  const slow = Array.from({ length: 8 }, () => text('await tools.wait()'));
  await call('await tools.open()');
  expect(await Promise.all(slow)).toEqual(Array(8).fill('opened'));

  expect(await text('await tools.denied()')).toContain('policy does not allow it');
  expect(await text('await tools.guarded()')).toContain('not today');
  expect(await text('await tools.hidden()')).toContain('does not exist');
  expect(await text('await tools.private()')).toBe('redacted');
  expect(await text('await tools.pay({ to: "ada" })')).toContain('this MCP client cannot ask its user');
});

test.each(ERAS)("approvals, a server's questions and its progress reach a %s client", async (_, era) => {
  const flags = [...withModule(), '--ask', 'm__where'];
  const { client, call, text } = await serve({ m: modern }, flags, { ...era, capabilities: { elicitation: {} } });
  const [asked, progress] = [[], []];
  client.setRequestHandler('elicitation/create', ({ params: { message } }) => {
    asked.push(message);
    const content = message === 'Who?' ? { name: 'Ada' } : {};
    return message.includes('eve') ? { action: 'decline' } : { action: 'accept', content };
  });
  const program =
    'console.log(await tools.m__where({ region: "eu" }), await tools.pay({ to: "ada" }), await tools.m__greet())';
  const { content } = await call(program, { onprogress: ({ message }) => progress.push(message) });
  expect(content[0].text).toBe('eu paid ada Hello Ada');
  expect(asked).toEqual([
    'Allow this call of m__where?\n"region": "eu"',
    'Allow this call of pay?\n"to": "ada"',
    'Who?',
  ]);
  expect(progress).toContain('m__greet: 1/2 asking');
  expect(await text('await tools.pay({ to: "eve" })')).toContain('was not approved: the user declined');
});
