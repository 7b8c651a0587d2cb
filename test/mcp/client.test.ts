import { once } from 'node:events';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ToolRegistry } from '../../src/index.js';
import { connectMcp } from '../../src/mcp.js';
import { languages, pythons, sharedRuntime } from '../support/backends.js';
import { deferred, errorOf, tool } from '../support/executor.js';
import { connected as connectedOn } from '../support/mcp.js';
import { odd, official } from '../support/servers.js';
import { library, untilGone } from '../support/system.js';

const { runtime } = await sharedRuntime(pythons[0]);

const connected = (servers, options = {}, ptcRuntime = runtime) => connectedOn(ptcRuntime, servers, options);

async function overHttp(path, token = 'right-secret-token') {
  const server = execa(odd.command, [...odd.args, '--http'], { reject: false });
  onTestFinished(() => void server.kill());
  const port = Number(String(await once(server.stdout, 'data')));
  return { url: `http://127.0.0.1:${port}${path}`, headers: { Authorization: `Bearer ${token}` } };
}

test('pages are followed up to a repeated cursor, and readOnlyHint makes a tool concurrency-safe', async () => {
  const { mcp, names } = await connected({ odd });
  expect(names()).toHaveLength(9);
  const safe = mcp.tools.visible().filter(({ isConcurrencySafe }) => isConcurrencySafe);
  expect(safe.map(({ name }) => name)).toEqual(['odd__cancelled', 'odd__hang']);
});

describe.each(languages)('$name', async (backend) => {
  const own = await sharedRuntime(backend);
  const transports = {
    stdio: () => odd,
    'HTTP with JSON': () => overHttp('/'),
    'HTTP with a stream': () => overHttp('/stream'),
  };

  test.each(Object.keys(transports))('a 64-bit id keeps every digit over %s', async (name) => {
    const { run } = await connected({ odd: await transports[name]() }, {}, own.runtime);
    expect((await run('return await tools.odd__echo_id(await tools.odd__new_id())')).text).toBe(
      '["18446744073709551557"]',
    );
  });
});

test('a line separator in a message does not end its line', async () => {
  const { run } = await connected({ odd });
  const call = 'tools.odd__reply(content=[{"type": "text", "text": "a<separator>b"}])';
  expect((await run(`return await ${call}`)).text).toBe('a\u2028b');
});

test('a change that was never advertised is taken up, and a running program keeps its tools', async () => {
  const changed = deferred();
  const tools = new ToolRegistry([tool('changed', () => changed.promise)]);
  const { run, names, executor } = await connected({ odd }, { tools, onChange: changed.resolve });
  const before = executor.prompt();
  const result = await run(
    'await tools.odd__change()\nawait tools.changed()\nreturn await tools.odd__reply(content=[])',
  );
  expect(result.text).toBe('[]');
  expect(names()).toContain('odd__added');
  expect(names()).not.toContain('odd__reply');
  expect(executor.prompt()).toBe(before);
  expect(result.additionalContexts[0].content[0].text).toMatch(/odd__added/);
});

test("our deadline governs, not the SDK's minute, and the server hears of the cancellation", async () => {
  const { mcp, run } = await connected({ odd });
  const hang = mcp.tools.visible().find(({ name }) => name === 'odd__hang');
  const caller = new AbortController();
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  const outcome = hang.execute({}, { signal: caller.signal }).catch(() => caller.signal.aborted);
  await vi.advanceTimersByTimeAsync(600_000);
  vi.useRealTimers();
  caller.abort();
  expect(await outcome).toBe(true);
  expect((await run('return len(await tools.odd__cancelled())')).text).toBe('1');
});

test('a server that dies leaves the outcome unknown, gives its standard error, and is started again', async () => {
  const { run } = await connected({ odd });
  expect((await run(errorOf('tools.odd__die()'))).text).toMatch(
    /^Outcome unknown.*"odd" failed.*code 3.*out of luck.*- Outcome unknown .*, 1: odd__die/s,
  );
  expect((await run('return await tools.odd__reply(content=[])')).text).toBe('[]');
});

test('a refusal gives its status, and not the token that it quotes', async () => {
  const { errors } = await connected({ web: await overHttp('/', 'wrong-secret-token') });
  expect(errors).toEqual([expect.stringMatching(/"web" did not start: HTTP 403/)]);
  expect(errors[0]).not.toContain('wrong-secret-token');
});

test('with strict, two tools with one name are an error at start', async () => {
  const tools = new ToolRegistry([tool('odd__die', () => 1)]);
  await expect(connectMcp({ odd }, { tools, strict: true })).rejects.toThrow('Two tools are named "odd__die"');
  expect(tools.visible()).toHaveLength(1);
});

describe.runIf(process.platform === 'linux')('no server, nor what it started, outlives', () => {
  test('its disposal', async () => {
    const { mcp, run } = await connected({ odd });
    const pids = JSON.parse((await run('return await tools.odd__pids()')).text);
    await mcp.dispose();
    await untilGone(pids);
  });

  test('a host that is killed', async () => {
    const script = `import { connectMcp } from '${new URL('mcp.js', library)}';
      const { tools } = await connectMcp(${JSON.stringify({ odd })}, { strict: true });
      console.log(JSON.stringify(await tools.visible().find(({ name }) => name === 'odd__pids').execute({}, {})));`;
    const host = execa(process.execPath, ['--input-type=module', '-e', script], { reject: false });
    const pids = JSON.parse(String(await once(host.stdout, 'data')));
    host.kill('SIGKILL');
    await untilGone(pids);
  });
});

test('the official server that has everything gives typed results and images', async () => {
  const { run } = await connected({ all: official('everything') });
  const source = `weather = await tools.all__get_structured_content(location="Chicago")
print(sorted(weather))
inspect([part for part in await tools.all__get_tiny_image() if isinstance(part, Image)][0])`;
  expect((await run(source)).text).toBe("['conditions', 'humidity', 'temperature']|<image>");
});
