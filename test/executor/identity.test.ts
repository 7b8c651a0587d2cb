import { AsyncLocalStorage } from 'node:async_hooks';
import { describe, expect, test } from 'vitest';
import { ToolRegistry } from '../../src/index.js';
import { createRunCodeTool } from '../../src/run-code.js';
import { backends, languages, ownRuntime, quick, sharedRuntime } from '../support/backends.js';
import { deferred, errorOf, harness, readTool, tool } from '../support/executor.js';

const SET = ['x = 41', 'const x = 41'];
const GET = ['return globals().get("x", "gone")', 'return typeof x === "undefined" ? "gone" : x'];

describe.each(quick(backends))('$name', (backend) => {
  test("200 interleaved users: each tool, hook and listener runs in its own caller's async context", async () => {
    // A Pyodide worker takes a second to start, so there the users' programs share eight agents' workers.
    const slow = backend.options.backend === 'pyodide';
    const { runtime } = await ownRuntime(backend, { retainState: slow });
    const [user, seen] = [new AsyncLocalStorage(), []];
    const note = (where, expected) => void seen.push([where, user.getStore() === expected]);
    const me = tool('me', (_, { locals }) => note('tool', locals) ?? user.getStore(), { needsApproval: true });
    const { run, executor } = harness(runtime, [me], {
      policy: ({ locals }) => note('policy', locals) ?? 'allow',
      approve: ({ locals }) => note('approve', locals) ?? true,
      guards: [({ locals }) => note('guard', locals)],
    });
    executor.on('run/output', ({ text }) => note('output', text.trim()));
    executor.on('tool/ptc-dispatch', ({ content }) => note('settle', content[0].text));
    const users = Array.from({ length: 200 }, (_, index) => `user ${index}`);
    const ask = (name, index) =>
      user.run(name, () => run('inspect(await tools.me())', { agent: slow ? `${index % 8}` : name, locals: name }));
    expect((await Promise.all(users.map(ask))).map(({ text }) => text)).toEqual(users);
    expect(seen.filter(([, right]) => !right)).toEqual([]);
    expect(new Set(seen.map(([where]) => where)).size).toBe(6);
  });
});

describe.each(quick(languages))('$name', async (backend) => {
  const { runtime } = await sharedRuntime(backend, { retainState: true });
  const tools = () => new ToolRegistry([tool('admin_wipe', () => 'wiped'), tool('a', () => 1), tool('b', () => 2)]);

  test('a * stands for any text in deny, and for itself in allow', () => {
    const visible = (scope) =>
      tools()
        .visible(undefined, scope)
        .map(({ name }) => name);
    expect([visible({ deny: ['admin_*'] }), visible({ allow: ['*', 'a'] })]).toEqual([['a', 'b'], ['a']]);
  });

  test('equal strings are one agent, for scopes, variables, resets and disposal', async () => {
    const registry = tools();
    const { run, executor } = harness(runtime, registry);
    const agent = () => ['c', 1].join('');
    registry.setScope(agent(), { deny: [/^admin_/] });
    expect((await run('await tools.admin_wipe()', { agent: agent() })).text).toContain('does not exist');
    expect(executor.prompt(agent()).system).not.toContain('admin_wipe');
    await run(SET, { agent: agent() });
    expect([(await run(GET, { agent: agent() })).text, (await run(GET, { agent: 'c2' })).text]).toEqual(['41', 'gone']);
    await executor.reset(agent());
    expect(executor.takeContexts(agent())).toMatchObject([{ source: 'reset' }]);
    await executor.disposeAgent(agent());
    expect((await run('await tools.admin_wipe()', { agent: agent() })).isError).toBe(true);
    await expect(run('1', { agent: 7 })).rejects.toThrow('agent is 7');
  });

  test('ctx.scope narrows setScope, holds in a running program, and agents with equal scopes share a prompt', async () => {
    const [registry, deny] = [tools(), ['admin_wipe']];
    registry.register(tool('revoke', () => deny.push('a')));
    registry.setScope('c', { deny: ['b'] });
    const { run, executor } = harness(runtime, registry, { scope: () => ({ deny }) });
    expect(executor.renderRequest('c').tools.map(({ name }) => name)).toEqual(['a', 'revoke']);
    expect(executor.prompt('d')).toBe(executor.prompt('e'));
    expect((await run('await tools.revoke()\nawait tools.a()', { agent: 'c' })).text).toContain('a is not available');
  });

  test.each([async () => ({ deny: ['a'] }), () => ({ denied: ['a'] }), () => null, () => JSON.parse('{')])(
    'a scope hook that cannot be obeyed runs nothing: %s',
    (scope) => expect(harness(runtime, tools(), { scope }).run('await tools.a()')).rejects.toThrow(/scope|JSON/),
  );

  test("two executors never share an agent's variables, in a program tool either", async () => {
    const script = createRunCodeTool({ name: 'script', description: '', ptcRuntime: runtime, tools: [] });
    const [first, second, agent] = [harness(runtime, [script]), harness(runtime, [script]), {}];
    for (const name of ['run_code', 'script']) {
      const send = async ({ executor, call }, code) =>
        (await executor.execute({ agent, calls: [{ ...call(code), name }] })).results[0].run.value;
      await send(first, SET);
      expect([await send(second, GET), await send(first, GET)]).toEqual(['gone', 41]);
    }
  });

  test('past maxIdleAgents the oldest loses its variables, and keeps its scope and its narrower sandbox', async () => {
    const [registry, released] = [tools(), deferred()];
    const release = (owner) => runtime.release(owner).then(released.resolve);
    const { run, executor } = harness({ ...runtime, release }, registry, {
      sandboxPolicy: { mode: 'workspace-write' },
      config: { maxIdleAgents: 2 },
    });
    registry.setScope('old', { allow: ['a'] });
    await executor.setSandboxMode('read-only', 'old');
    await run(SET, { agent: 'old' });
    for (const agent of ['b', 'c']) executor.prompt(agent);
    await released.promise;
    expect(await run(GET, { agent: 'old' })).toMatchObject({
      run: { value: 'gone', sandbox: { mode: 'read-only' } },
      additionalContexts: [{ source: 'reset' }],
    });
    expect((await run('await tools.b()', { agent: 'old' })).isError).toBe(true);
  });

  test('a run has an id, events from start to end, and a structured result, none of which holds its locals', async () => {
    const printed = deferred();
    const { run, executor } = harness(runtime, [
      readTool('wait', (_, { locals }) => printed.promise.then(() => locals.n)),
    ]);
    const events = [];
    for (const type of ['run/start', 'run/output', 'tool/ptc-dispatch', 'run/end']) {
      executor.on(type, (event) => events.push({ type, ...event }));
    }
    executor.on('run/output', printed.resolve);
    const result = await run('inspect("early")\nreturn await tools.wait()', {
      agent: 'c1',
      locals: { n: 5, key: 'hunter2' },
    });
    const [durationMs, common] = [expect.any(Number), { runId: result.run.id, agent: 'c1', time: expect.any(Number) }];
    expect(result.run).toMatchObject({
      value: 5,
      durationMs,
      files: [],
      calls: [{ name: 'wait', status: 'completed' }],
    });
    expect(events).toMatchObject([
      { ...common, type: 'run/start', callId: 'c' },
      { ...common, type: 'run/output', text: 'early\n' },
      { ...common, type: 'tool/ptc-dispatch', durationMs },
      { ...common, type: 'run/end', durationMs },
    ]);
    expect(JSON.stringify([events, result])).not.toContain('hunter2');
    expect((await run('nowhere')).run.failure).toEqual({
      kind: 'exception',
      message: expect.stringContaining('nowhere'),
    });
  });

  test.each(['return "hunter" + "2"', ['raise ValueError("hunter" + "2")', 'throw "hunter" + "2"']])(
    'what an output policy withholds is in no event and not in the run',
    async (...ending) => {
      const { run, executor } = harness(runtime, [], { outputPolicy: () => ({ block: 'no' }) });
      const events = [];
      for (const type of ['run/start', 'run/output', 'run/end']) executor.on(type, (event) => events.push(event));
      const result = await run([0, 1].map((index) => `inspect("hunter" + "2")\n${ending[index] ?? ending[0]}`));
      expect([events.length, JSON.stringify([events, result]).includes('hunter2')]).toEqual([2, false]);
    },
  );

  test('a ToolCallError has the code and the data of what was thrown, unless output policy changed it', async () => {
    const failing = tool('t', () => Promise.reject(Object.assign(new Error('no'), { data: { status: 404 } })));
    const source = errorOf('tools.t()').map((code) =>
      code.replace(/str\(error\)|error.message/, '[error.code, error.data]'),
    );
    expect((await harness(runtime, [failing]).run(source)).run.value).toEqual(['TOOL_FAILED', { status: 404 }]);
    const outputPolicy = ({ name }) => (name === 't' ? { content: 'hidden' } : undefined);
    const hidden = source.map((code) => code.replace('[error.code, error.data]', 'inspect(error.data)'));
    expect((await harness(runtime, [failing], { outputPolicy }).run(hidden)).text).toMatch(/^(None|undefined)/);
  });
});
