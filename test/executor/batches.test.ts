import { AsyncLocalStorage } from 'node:async_hooks';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import * as z from 'zod';
import { defineTool, imageSchema, PtcExecutor, ToolImage, ToolRegistry } from '../../src/index.js';
import { SMALL_PNG } from '../../src/testing/conformance/programs.js';
import { languages, sharedRuntime } from '../support/backends.js';
import { deferred, errorOf, harness, readTool, textOf, together, tool, untilCancelled } from '../support/executor.js';
import { folderWith } from '../support/system.js';

const add = defineTool({
  name: 'add',
  description: 'Add two numbers.',
  isConcurrencySafe: true,
  parameters: z.object({ a: z.number(), b: z.number() }),
  output: z.number(),
  execute: ({ a, b }) => a + b,
});

describe.each(languages)('$name', async (backend) => {
  const { runtime } = await sharedRuntime(backend);
  const python = runtime.language === 'python';

  test('a program calls a tool, with its arguments as raw JSON text', async () => {
    const code = python ? 'print(await tools.add(a=1, b=2))' : 'inspect(await tools.add({ a: 1, b: 2 }))';
    const calls = [{ id: 'c1', name: 'run_code', arguments: JSON.stringify({ code, description: 'Add' }) }];
    expect(await harness(runtime, [add]).executor.execute({ calls })).toStrictEqual({
      results: [
        {
          callId: 'c1',
          isError: false,
          content: [{ type: 'text', text: '3' }],
          run: expect.objectContaining({ logs: ['3'] }),
        },
      ],
      id: expect.any(String),
      status: 'done',
      approvals: [],
      additionalContexts: [],
      concluded: false,
    });
  });

  test('no runtime, an unknown language, a bad limit, a reserved name and twins are errors at once', () => {
    expect(() => new PtcExecutor({ tools: [] })).toThrow(/ptcRuntime is missing/);
    expect(() => new PtcExecutor({ ptcRuntime: { ...runtime, language: 'cobol' }, tools: [] })).toThrow(
      /"cobol".*python, typescript/,
    );
    for (const bad of [0, 1.5, -1]) {
      expect(() => harness(runtime, [], { config: { maxParallelSubCalls: bad } })).toThrow(
        `maxParallelSubCalls is ${bad}`,
      );
      expect(() => harness(runtime, [], { config: { maxSubCallsPerMinute: bad } })).toThrow(
        `maxSubCallsPerMinute is ${bad}`,
      );
    }
    expect(() => harness(runtime, [], { outputPolicy: null })).toThrow('ctx.outputPolicy must be a function');
    expect(() => harness(runtime, [], { guard: () => 'no' })).toThrow(/ctx\.guard is not supported.*guards/);
    expect(() => tool('t', () => 1, { requiresApproval: true })).toThrow('Did you mean needsApproval?');
    expect(() => tool('run_code', () => 1)).toThrow(/reserved/);
    expect(() => harness(runtime, [add, add])).toThrow('Two tools are named "add"');
  });

  test('each call has a result, in order, and only marked tools are called directly', async () => {
    const seen = [];
    const policy = ({ name }) => seen.push(name) && 'allow';
    const { executor, call } = harness(runtime, [add, tool('ask', () => ({ id: 2n ** 60n }), { direct: true })], {
      policy,
    });
    const calls = [
      { id: '1', name: 'add', arguments: { a: 1, b: 2 } },
      { id: '2', name: 'run_code', arguments: '{"code": ' },
      { id: '3', name: 'ask', arguments: '' },
      call('return 4', {}, '4'),
    ];
    const { results } = await executor.execute({ calls });
    expect(results.map(({ callId, error }) => [callId, error?.code])).toEqual([
      ['1', 'UNKNOWN_TOOL'],
      ['2', 'INVALID_ARGS'],
      ['3', undefined],
      ['4', undefined],
    ]);
    expect(textOf(results[0])).toContain('run_code');
    expect(textOf(results[2])).toBe('{"id":1152921504606846976}');
    expect(seen).toEqual(['ask', 'run_code']);
    expect(executor.prompt().tools.map(({ name }) => name)).toEqual(['run_code', 'ask']);
  });

  test.each([0, -1, '5'])('timeoutMs of %j from the model is INVALID_ARGS', async (timeoutMs) => {
    expect((await harness(runtime, []).run('return 1', { args: { timeoutMs } })).error.code).toBe('INVALID_ARGS');
  });

  test("Python's value follows its output; TypeScript's shows only when nothing else did", async () => {
    const { run } = harness(runtime, []);
    expect((await run(['print("a")\nreturn [1]', 'inspect("a"); return [1]'])).text).toBe(python ? 'a\n[1]' : 'a');
    expect((await run('return [1]')).text).toBe('[1]');
    expect((await run('')).text).toBe('(no output)');
  });

  test('long text keeps its head and its tail, within the limit and with no broken character', async () => {
    const { text } = await harness(runtime, [], { config: { maxResultChars: 1000 } }).run([
      'print("head" + "🙂" * 5000 + "tail")',
      'inspect("head" + "🙂".repeat(5000) + "tail")',
    ]);
    expect(text).toMatch(/^head(🙂)+\n\[\.\.\. \d+ characters left out.*\]\n(🙂)+tail$/u);
    expect(text.length).toBeLessThanOrEqual(1000);
  });

  test('a failure starts with its kind, and keeps the output', async () => {
    const { text, error } = await harness(runtime, []).run([
      'print("so far")\nraise ValueError("x")',
      'inspect("so far"); throw new Error("x")',
    ]);
    expect(error.code).toBe('CODE_RUN_FAILED');
    expect(text).toMatch(/^Error: code run failed \(exception\): .*\nOutput so far:\nso far$/s);
  });

  test('a cancel aborts the running call, waits for it, and skips the rest', async () => {
    const caller = new AbortController();
    const wait = readTool('wait', (_, { signal }) => untilCancelled(signal, caller.abort()));
    const { executor, call, trail } = harness(runtime, [wait]);
    const { results } = await executor.execute({
      calls: [call('await tools.wait()'), call('return 1')],
      signal: caller.signal,
    });
    expect(results.map(({ error }) => error.code)).toEqual(['ABORTED', 'ABORTED_BEFORE_DISPATCH']);
    expect(textOf(results[0])).toBe('Error: tool call aborted');
    expect(trail()).toEqual(['start wait', 'settle wait']);
  });

  test("one agent's programs run one at a time, and different agents' overlap", async () => {
    const [met, order] = [deferred(), []];
    const tools = [
      tool('wait', () => met.promise.then(() => order.push('first'))),
      tool('meet', () => met.resolve()),
      tool('after', () => order.push('second')),
    ];
    const { run } = harness(runtime, tools);
    const agent = {};
    await Promise.all([
      run('await tools.wait()', { agent }),
      run('await tools.after()', { agent }),
      run('await tools.meet()', { agent: {} }),
    ]);
    expect(order).toEqual(['first', 'second']);
  });

  test('a hidden tool is absent from the SDK and from search, and is refused in a running program', async () => {
    const agent = {};
    const hide = tool('hide', () => registry.setScope(agent, { deny: ['secret', 'add'] }));
    const registry = new ToolRegistry([add, hide, tool('secret', () => 'leak')]);
    registry.setScope(agent, { allow: ['add', 'hide', 'secret'], deny: ['secret'] });
    const { executor, run } = harness(runtime, registry);
    expect(executor.prompt(agent).system).not.toContain('secret');
    expect(executor.prompt().system).toContain('secret');
    expect((await run('return await sdk.search("secret")', { agent })).text).toBe('No tool matches "secret".');
    expect((await run('await tools.secret()', { agent })).text).toContain('tools.secret does not exist');
    const late = await run('await tools.hide()\nawait tools.add({"a": 1, "b": 2})', { agent });
    expect(late.text).toContain('add is not available to this agent');
  });

  test('deferred context keeps its tool and its submission order, and survives a failed program', async () => {
    const second = deferred();
    const slow = readTool('slow', (_, { deferContext }) => second.promise.then(() => deferContext('one')));
    const fast = readTool('fast', (_, { deferContext, concludeTurn }) =>
      second.resolve(void [deferContext('two'), concludeTurn()]),
    );
    const source = together('slow', 'fast').map(
      (code) => `${code.replace('return Promise', 'await Promise').replace('return ', '')}\ninspect.nowhere()`,
    );
    expect(await harness(runtime, [slow, fast]).run(source)).toMatchObject({
      isError: true,
      concluded: true,
      additionalContexts: [
        { source: 'tool', toolName: 'slow', content: [{ type: 'text', text: 'one' }] },
        { source: 'tool', toolName: 'fast', content: [{ type: 'text', text: 'two' }] },
      ],
    });
  });

  describe('images', () => {
    const shot = readTool('shot', () => ({ image: new ToolImage({ mimeType: 'image/png', data: SMALL_PNG }) }), {
      output: z.object({ image: imageSchema() }),
    });

    test('are declared, and reach the model in order', async () => {
      const { executor, run } = harness(runtime, [shot]);
      expect(executor.prompt().system).toContain('image: Image');
      const { text, content } = await run('inspect("a", (await tools.shot())["image"], "b")');
      expect(text).toBe('a|<image>|b');
      expect(content[1]).toEqual({ type: 'image', mimeType: 'image/png', data: SMALL_PNG });
    });

    test('that output policy removes make the call raise, with the remaining text', async () => {
      const outputPolicy = ({ name }) => (name === 'shot' ? { content: 'No screenshots here.' } : undefined);
      expect((await harness(runtime, [shot], { outputPolicy }).run(errorOf('tools.shot()'))).text).toBe(
        'No screenshots here.',
      );
    });
  });

  test('a list of calls with a gap in it is refused', async () => {
    const [name, input] = ['run_code', { code: '1' }];
    for (const call of [null, { id: 'a', function: { name, arguments: input } }, { id: 'a', name, input }])
      await expect(harness(runtime, []).executor.execute({ calls: [call] })).rejects.toThrow('execute needs calls');
  });

  test("workingDirectory may take its time over an agent's folder", async () => {
    const workingDirectory = async (agent) => folderWith({ name: agent });
    const source = ['return open("name").read()', 'return require("fs").readFileSync("name", "utf8")'];
    expect((await harness(runtime, [], { workingDirectory }).run(source, { agent: 'ada' })).run.value).toBe('ada');
  });

  test.each([
    ['workingDirectory', (folder) => ({ workingDirectory: folder })],
    ['workingDirectory', (folder) => ({ workingDirectory: () => folder })],
    ['sandboxPolicy.workspaceRoot', (folder) => ({ sandboxPolicy: { workspaceRoot: folder } })],
  ])('a missing %s is named to the developer, and the model is told that the host is at fault', async (option, ctx) => {
    const folder = join(folderWith({}), 'absent');
    const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    const { text, error, run } = await harness(runtime, [], ctx(folder)).run('1');
    const [warning] = warn.mock.calls.find(([, options]) => options?.code === 'INVALID_WORKSPACE');
    for (const message of [error.message, run.failure.message, warning])
      expect(message).toContain(`${option} is '${folder}'. Pass a folder that exists`);
    expect(text).toContain("The fault is in the host's settings");
    expect(text).not.toContain(folder);
  });

  test('a promise or a timer inside what a tool throws is not printed with its async context', async () => {
    for (const make of [() => Promise.resolve(), () => setTimeout(() => {})]) {
      const failing = tool('t', () => Promise.reject({ status: 502, pending: make() }));
      const { text } = await new AsyncLocalStorage().run({ token: 'hunter2' }, () =>
        harness(runtime, [failing]).run(errorOf('tools.t()')),
      );
      expect(text).toContain('status: 502');
      expect(text).not.toContain('hunter2');
    }
  });

  test("a promise in the wrong place is not printed with its caller's async context", async () => {
    const { error } = await new AsyncLocalStorage().run({ token: 'hunter2' }, () =>
      harness(runtime, [], { sandboxPolicy: { workspaceRoot: Promise.resolve('.') } }).run('1'),
    );
    expect(error.message).toContain('workspaceRoot is a promise.');
    expect(error.message).not.toContain('hunter2');
  });
});
