import { describe, expect, test } from 'vitest';
import { renderPrompt } from '../../src/index.js';
import { listTools } from '../../src/serve/run-code-listing.js';
import { openStore } from '../../src/store/index.js';
import { SMALL_PNG } from '../../src/testing/conformance/programs.js';
import { languages, pythons, sharedRuntime } from '../support/backends.js';
import { errorOf } from '../support/executor.js';
import { connected, httpServer, listed, text } from '../support/mcp.js';
import { odd } from '../support/servers.js';

const { runtime } = await sharedRuntime(pythons[0]);
const image = { type: 'image', mimeType: 'image/png', data: SMALL_PNG };
const blob = { uri: 'file:///a.png', mimeType: 'image/png', blob: SMALL_PNG };

async function giving(result, { ctx, tool, own = runtime } = {}) {
  const methods = { 'tools/list': () => ({ tools: [listed('get', tool)] }), 'tools/call': () => result };
  return connected(own, { web: await httpServer(methods) }, { ctx });
}

test.each([
  [{ content: [text(' {"a": [1]} ')] }, "{'a': [1]}"],
  [{ content: [text('42')] }, "'42'"],
  [{ content: [text('[1] and more')] }, "'[1] and more'"],
  [{ content: [text('a'), text('[1]')] }, "['a', [1]]"],
  [{ content: [] }, '[]'],
  [{ content: [image] }, 'Image(3x2)'],
  [{ content: [{ type: 'resource', resource: blob }] }, 'Image(3x2)'],
  [{ content: [image], structuredContent: { content: [image] } }, "{'content': [Image(3x2)]}"],
  [{ content: [text('{ "b": 2, "a": 1 }')], structuredContent: { a: 1, b: 2 } }, "{'a': 1, 'b': 2}"],
  [{ content: [text('body')], structuredContent: { a: ['body'] } }, "{'a': ['body']}"],
  [{ content: [text('1'), text('2')], structuredContent: { result: [1, 2] } }, "{'result': [1, 2]}"],
  [{ content: [text('1'), text('2')], structuredContent: { result: [[1], [2]] } }, "{'result': [[1], [2]]}"],
  [{ content: [text('2.0')], structuredContent: { result: 2 } }, "{'result': 2.0}"],
  [{ content: [text('2.5')], structuredContent: { result: 2 } }, "{'result': 2, '_content': ['2.5']}"],
  [
    { content: [text('{"a": 1.0}'), text('2')], structuredContent: { result: [{ a: 1 }, 2] } },
    "{'result': [{'a': 1.0}, 2]}",
  ],
  [{ content: [text('{"result": {"a": 1}}')], structuredContent: { a: 1 } }, "{'a': 1}"],
  [{ content: [text('{"a": null}')], structuredContent: { a: null, b: null } }, "{'a': None, 'b': None}"],
  [{ content: [text('{"a": [{}]}')], structuredContent: { a: [{ b: null }] } }, "{'a': [{'b': None}]}"],
  [
    { content: [text('{"a": 1, "b": null}')], structuredContent: { a: 1 } },
    "{'a': 1, '_content': [{'a': 1, 'b': None}]}",
  ],
  [{ content: [text('body'), image], structuredContent: { a: 1 } }, "{'a': 1, '_content': ['body', Image(3x2)]}"],
  [{ content: [text('{"b": 1.0, "2": 1e2, "1": -0.0}')] }, "{'b': 1.0, '2': 100.0, '1': -0.0}"],
  [{ content: [text('[1.0]'), image] }, '[[1.0], Image(3x2)]'],
  [{ content: [text('{"a": 1.0}'), text('[2.0]')], structuredContent: { a: 1 } }, "{'a': 1.0, '_content': [[2.0]]}"],
])('the result %j reaches Python as %s', async (result, shown) => {
  const { run } = await giving(result);
  expect((await run('print(repr(await tools.web__get()))')).text).toBe(shown);
});

describe.each(languages)('$name', async (backend) => {
  const { runtime: own } = await sharedRuntime(backend);

  test('raw gives the parts as they came', async () => {
    const result = { content: [text('{"id": 1}')], _meta: { page: 1 } };
    const { run } = await giving(result, { own });
    expect((await run('return await tools.web__get.raw()')).run.value).toEqual(result);
  });

  test('resources are listed and read, from the server that has them', async () => {
    const having = (uri, contents) =>
      httpServer({
        'resources/list': () => ({ resources: [{ uri, name: 'n' }] }),
        'resources/read': () => ({ contents }),
      });
    const servers = { a: await having('a://1', [{ uri: 'a://1', text: 'one' }]), b: await having('b://2', [blob]) };
    const { run } = await connected(own, servers);
    expect((await run('return await sdk.resources("b")')).run.value).toEqual([
      { server: 'b', uri: 'b://2', name: 'n' },
    ]);
    expect((await run('return [await sdk.read("a://1"), (await sdk.read("b://2")).width]')).text).toBe('["one",3]');
    expect((await run(errorOf('sdk.read("c://3")'))).run.value).toContain('Cannot tell which server has c://3');
    expect(servers.a.asked('resources/read')).toHaveLength(1);
  });
});

test('raw and _content hold nothing that an output policy removed', async () => {
  const result = { content: [text('PIN 1234')], structuredContent: { name: 'Ada', pin: 1234 }, _meta: { pin: 1234 } };
  const outputPolicy = ({ name }, { value }) => (name === 'web__get' ? { value: { name: value.name } } : undefined);
  const { run } = await giving(result, { ctx: { outputPolicy } });
  expect((await run('return [await tools.web__get(), await tools.web__get.raw()]')).run.value).toEqual([
    { name: 'Ada' },
    { content: [text('{"name":"Ada"}')], structuredContent: { name: 'Ada' } },
  ]);
});

test.each([
  [{ scope: () => ({ allow: [/^web__/] }) }, 'No server has resources'],
  [{ scope: () => ({ deny: [/^web__/] }) }, 'No server has resources'],
  [{ scope: () => ({ allow: ['web__resources'] }) }, 'private text'],
  [{ policy: (call) => (call.arguments.uri === 'a://1' ? 'deny' : 'allow') }, 'web__resources was denied'],
  [{ outputPolicy: ({ name }) => (name === 'run_code' ? undefined : { value: 'hidden' }) }, 'hidden'],
  [{ config: { maxSubCallsPerMinute: 1 } }, 'exceeded its limit'],
])('resources pass the guards: %# gives %2$s', async (ctx, expected) => {
  const contents = [{ uri: 'a://1', text: 'private text' }];
  const web = await httpServer({ 'resources/list': () => ({ resources: [] }), 'resources/read': () => ({ contents }) });
  const { run } = await connected(runtime, { web }, { ctx });
  expect((await run('for _ in range(3): found = await sdk.read("a://1")\nreturn found')).text).toContain(expected);
});

test.each([
  [{ structuredContent: { n: null, extra: 1 } }, '{"n":null,"extra":1}\nNote: web__get gave a result that does not'],
  [{ content: [text('busy')] }, 'busy\nNote: web__get gave a result that does not'],
])('%j breaks the output schema, and is delivered with one note', async (result, start) => {
  const outputSchema = { type: 'object', properties: { n: { type: 'number' } }, additionalProperties: false };
  const { run } = await giving(result, { tool: { outputSchema } });
  const shown = (await run('await tools.web__get()\nreturn await tools.web__get()')).text;
  expect([shown.slice(0, start.length), shown.split('Note:').length]).toEqual([start, 2]);
});

test('isError wins over structuredContent, and keeps its details', async () => {
  const { run } = await giving({ isError: true, content: [text('no')], structuredContent: { code: 7 } });
  expect((await run(errorOf('tools.web__get()'))).text).toBe('no\n{"code":7}');
});

const OK = '"result":{"content":[{"type":"text","text":"ok"}]}';
const UNREADABLE = /ran, but its result cannot be read/;
const MESSAGES = [
  [`{"jsonrpc":"2.0","id":ID,${OK},"error":null,"took":3}`, /^ok$/],
  ['{"jsonrpc":"2.0","id":ID,"result":null,"error":"broken"}', /failed: broken/],
  ['{"jsonrpc":"2.0","id":ID,"result":{"structuredContent":{"n":1e999}}}', UNREADABLE],
  [`{"jsonrpc":"2.0","id":ID,"result":{"structuredContent":${'['.repeat(300)}${']'.repeat(300)}}}`, UNREADABLE],
];

test('an odd message on stdio costs at most its own call', async () => {
  const { run } = await connected(runtime, { odd });
  const pid = async () => (await run('return await tools.odd__reply(line="PID")')).text;
  const before = await pid();
  for (const [line, expected] of [...MESSAGES, [`working {1}... {"jsonrpc":"2.0","id":ID,${OK}} done`, /^ok$/]])
    expect((await run(`return await tools.odd__reply(line=${JSON.stringify(line)})`)).text).toMatch(expected);
  expect(await pid()).toBe(before);
});

test.each(['application/json', 'text/event-stream'])('and so does one in %s', async (type) => {
  const web = await httpServer({
    'tools/call'({ arguments: { line } }, { id, response }) {
      const message = line.replace('ID', id);
      const event = `data: ${message.replace(',', ',\r\ndata: ')}\r\n\r\n`;
      response.writeHead(200, { 'content-type': type }).end(type.includes('json') ? message : event);
    },
  });
  const { run } = await connected(runtime, { web });
  for (const [line, expected] of MESSAGES)
    expect((await run(`return await tools.web__reply(line=${JSON.stringify(line)})`)).text).toMatch(expected);
});

test("a server's instructions and its entry's notes are shown with its tools, and only with them", async () => {
  const web = { ...(await httpServer({ instructions: 'Search first.\n# Then read.' })), notes: 'Staging only.' };
  const scope = (agent) => (agent ? { allow: [] } : undefined);
  const { executor, run } = await connected(runtime, { web }, { ctx: { scope } });
  const notes = 'About the tools of "web":\n> Staging only.\n> \n> Search first.\n> # Then read.';
  expect(executor.prompt().system).toContain(notes);
  expect((await run('return await sdk.describe("web__reply")')).text).toContain(notes);
  expect(executor.prompt('other').system).not.toContain('Staging');
});

test('where an output schema has an MCP image, an Image is declared and given, with no note', async () => {
  const properties = { type: { const: 'image' }, data: { type: 'string' }, mimeType: { type: 'string' } };
  const outputSchema = { type: 'object', properties: { shot: { type: 'object', properties } }, required: ['shot'] };
  const { executor, run } = await giving({ structuredContent: { shot: image } }, { tool: { outputSchema } });
  expect(executor.prompt().system).toContain('shot: Image');
  expect((await run('print(await tools.web__get())')).text).toBe("{'shot': Image(3x2)}");
});

test('a resumed program gets the same results, raw results and resources, from its journal', async () => {
  const server = await httpServer({
    'tools/call': () => ({ content: [text('{"b": 1.0, "1": 2}')] }),
    'resources/list': () => ({ resources: [{ uri: 'a://1', name: 'n' }] }),
    'resources/read': () => ({ contents: [{ uri: 'a://1', blob: 'AAE=' }] }),
  });
  const other = await httpServer({ 'resources/list': () => ({ resources: [] }) });
  const store = await openStore(':memory:');
  const ctx = { store, policy: (call) => (call.arguments.last ? 'ask' : 'allow'), approve: () => 'pause' };
  const { executor, call } = await connected(runtime, { web: server, other }, { ctx });
  const program = `got = [await tools.web__reply(), len((await tools.web__reply.raw())["content"]), await sdk.read("a://1")]
await tools.web__reply(last=True)
print(got)`;
  const { id, approvals } = await executor.execute({ calls: [call(program)] });
  const { results } = await executor.resume({ id, decisions: { [approvals[0].id]: true } });
  expect(results[0].content[0].text).toBe("[{'b': 1.0, '1': 2}, 1, b'\\x00\\x01']");
  expect([server.asked('tools/call').length, server.asked('resources/read').length]).toEqual([3, 1]);
  await store.close();
});

test('a server with resources and no tools is in the prompt, unless a scope hides it', async () => {
  const methods = { 'tools/list': () => ({ tools: [] }), 'resources/list': () => ({}), instructions: 'Our handbook.' };
  const scope = (agent) => (agent === 'guest' ? { deny: [/^wiki__/] } : undefined);
  const { executor, mcp } = await connected(runtime, { wiki: await httpServer(methods) }, { ctx: { scope } });
  const { system } = executor.prompt();
  expect(system).toMatch(/About the resources of "wiki":\n> Our handbook.*sdk.resources\("wiki"\)/s);
  expect(renderPrompt(executor.renderRequest()).system).toBe(system);
  expect(renderPrompt({ language: 'python', tools: mcp.tools, sdk: 'index' }).system).toContain('Our handbook.');
  expect(listTools(executor.renderRequest(), true, ['slow'])[0].description).toContain('the resources of wiki');
  expect(executor.prompt('guest').system).not.toContain('wiki');
});
