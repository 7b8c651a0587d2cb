import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CodeResetFailedError } from '../../src/index.js';
import { createRunCodeTool } from '../../src/run-code.js';
import { languages, quick, sharedRuntime } from '../support/backends.js';
import { deferred, errorOf, harness, readTool, textOf, tool, untilCancelled } from '../support/executor.js';
import { folderWith, isRunning } from '../support/system.js';

const SET = ['x = 41', 'const x = 41'];
const GET = ['return globals().get("x", "gone")', 'return typeof x === "undefined" ? "gone" : x'];
const WRITE = ['open("new", "w").close()', 'require("fs").writeFileSync("new", "")'];
const maxSandboxMode = 'workspace-write';
const WIDER = { sandbox_permissions: 'workspace-write', justification: 'To save the report.' };

describe.each(quick(languages))('$name', async (backend) => {
  const { runtime } = await sharedRuntime(backend, { retainState: true });

  describe('escalation', () => {
    test('is offered only where someone can approve, and the host has named the widest mode', () => {
      const keys = (ctx) => Object.keys(harness(runtime, [], ctx).executor.prompt().tools[0].parameters.properties);
      expect(keys({})).toEqual(['code', 'description', 'timeoutMs']);
      expect(keys({ approve: () => true })).toEqual(keys({}));
      expect(keys({ maxSandboxMode })).toEqual(keys({}));
      expect(keys({ approve: () => true, maxSandboxMode })).toEqual([
        'code',
        'description',
        'timeoutMs',
        'sandbox_permissions',
        'justification',
      ]);
    });

    test.each([undefined, 'read-only', 'workspace-write'])(
      'past a maxSandboxMode of %s asks nobody',
      async (widest) => {
        const asked = [];
        const { run, executor } = harness(runtime, [], {
          maxSandboxMode: widest,
          approve: (call) => asked.push(call) > 0,
        });
        const { error } = await run('return 1', { args: { ...WIDER, sandbox_permissions: 'danger-full-access' } });
        expect([error.code, asked]).toEqual(['DENIED', []]);
        expect(JSON.stringify(executor.prompt())).not.toContain('danger');
      },
    );

    test('needs a justification and approval before the program starts', async () => {
      const workingDirectory = folderWith();
      const { run } = harness(runtime, [], { workingDirectory, maxSandboxMode, approve: () => false });
      expect((await run(WRITE, { args: { ...WIDER, justification: ' ' } })).error.code).toBe('INVALID_ARGS');
      expect((await run(WRITE, { args: WIDER })).error.code).toBe('DENIED');
      expect((await run(WRITE)).text).toContain('sandbox_permissions');
      expect(existsSync(join(workingDirectory, 'new'))).toBe(false);
    });

    test('holds for one run, in a throwaway environment, and gives nested tools nothing', async () => {
      const [workingDirectory, asked] = [folderWith(), []];
      const approve = ({ escalation, reason }) => asked.push([escalation, reason]) && escalation !== undefined;
      const { run } = harness(runtime, [tool('t', () => 1, { needsApproval: () => true })], {
        workingDirectory,
        maxSandboxMode,
        approve,
      });
      await run(SET);
      expect(
        (
          await run(
            WRITE.map((code, index) => `${code}\n${GET[index]}`),
            { args: WIDER },
          )
        ).text,
      ).toBe('gone');
      expect(existsSync(join(workingDirectory, 'new'))).toBe(true);
      expect(asked).toEqual([['workspace-write', 'To save the report.']]);
      expect((await run(errorOf('tools.t()'), { args: WIDER })).text).toContain('not approved');
      expect([(await run(WRITE)).isError, (await run(GET)).text]).toEqual([true, '41']);
    });

    test('never starts if the mode changes while it awaits approval', async () => {
      const workingDirectory = folderWith();
      const approve = async () => {
        executor.setSandboxMode('danger-full-access');
        return true;
      };
      const { run, executor } = harness(runtime, [], { workingDirectory, maxSandboxMode, approve });
      expect((await run(WRITE, { args: WIDER })).text).toContain('The program did not start.');
      expect(existsSync(join(workingDirectory, 'new'))).toBe(false);
    });
  });

  test('a change of standing mode cancels programs, and later ones wait for their calls', async () => {
    const [started, mayEnd, log] = [deferred(), deferred(), []];
    const slow = tool('slow', (_, { signal }) =>
      untilCancelled(signal, started.resolve()).finally(() => mayEnd.promise.then(() => log.push('settled'))),
    );
    const { run, executor } = harness(runtime, [slow, tool('later', () => log.push('later'))], {
      workingDirectory: folderWith(),
    });
    const first = run('await tools.slow()');
    await started.promise;
    executor.setSandboxMode('workspace-write');
    const second = run(WRITE.map((code) => `${code}\nawait tools.later()`));
    mayEnd.resolve();
    expect((await first).text).toMatch(/^Error: code run failed \(abort\): The sandbox mode changed/);
    expect([(await second).isError, log]).toEqual([false, ['settled', 'later']]);
  });

  test('a change of standing mode ends an idle environment, and tells the model', async () => {
    const { run, executor } = harness(runtime, []);
    await run(SET);
    await executor.setSandboxMode('workspace-write');
    expect(await run(GET)).toMatchObject({ text: 'gone', additionalContexts: [{ source: 'reset' }] });
  });

  test('a change of standing mode moves no byte of the prompt, and is told once', async () => {
    const { executor } = harness(runtime, [], { workingDirectory: folderWith() });
    const prompt = executor.prompt();
    await executor.setSandboxMode('workspace-write');
    expect(executor.repin()).toEqual(prompt);
    expect(executor.takeContexts().map((context) => [context.source, textOf(context)])).toEqual([
      ['environment-changed', expect.stringContaining('may read and write its working directory')],
    ]);
    expect(executor.takeContexts()).toEqual([]);
  });

  test('a cancel says what became of retained variables', async () => {
    const caller = new AbortController();
    const { run } = harness(runtime, [readTool('wait', (_, { signal }) => untilCancelled(signal, caller.abort()))]);
    await run(SET);
    expect((await run('await tools.wait()', { signal: caller.signal })).text).toMatch(
      /^Error: tool call aborted\n.*variables were kept\.$/s,
    );
    expect((await run(GET)).text).toBe('41');
  });

  describe('reset', () => {
    test('ends a busy program and settles its calls first, shares its work, and queues one notice', async () => {
      const started = deferred();
      const { run, executor, trail } = harness(runtime, [
        tool('start', ({ pid }, { signal }) => untilCancelled(signal, started.resolve(pid))),
      ]);
      const busy = run([
        'import os\nx = 1\ntask = asyncio.create_task(tools.start(pid=os.getpid()))\nawait asyncio.sleep(0)\nwhile True: pass',
        'const x = 1; tools.start({ pid: process.pid }); for (;;);',
      ]);
      const pid = await started.promise;
      await Promise.all([executor.reset(), executor.reset()]);
      if (runtime.backend !== 'pyodide') expect(isRunning(pid)).toBe(false);
      expect(trail()).toEqual(['start start', 'settle start']);
      const [stopped, next] = [await busy, await run(GET)];
      expect([stopped.error.code, next.text]).toEqual(['CODE_RUN_FAILED', 'gone']);
      expect([...stopped.additionalContexts, ...next.additionalContexts]).toEqual([
        {
          source: 'reset',
          content: [{ type: 'text', text: expect.stringMatching(/variables are gone.*effects.*remain/) }],
        },
      ]);
    });

    test('that fails refuses programs, with no notice, until another succeeds', async () => {
      let failures = 1;
      const release = (owner) => (failures-- > 0 ? Promise.reject(new Error('stuck')) : runtime.release(owner));
      const { run, executor } = harness({ ...runtime, release }, []);
      await expect(executor.reset()).rejects.toThrow(CodeResetFailedError);
      expect(await run('return 1')).toMatchObject({ error: { code: 'CODE_RUN_FAILED' }, additionalContexts: [] });
      await executor.reset();
      expect(await run('return 1')).toMatchObject({ text: '1', additionalContexts: [{ source: 'reset' }] });
    });

    test('rejects, and blocks nothing, without retained state', async () => {
      const { run, executor } = harness({ ...runtime, retainsState: false }, []);
      await expect(executor.reset()).rejects.toThrow(/retainState/);
      expect((await run('return 1')).text).toBe('1');
    });
  });

  test("disposing an agent releases its environment, and disposing the executor cancels everyone's calls", async () => {
    const [started, agent] = [deferred(), {}];
    const { run, executor, trail } = harness(runtime, [
      readTool('wait', (_, { signal }) => untilCancelled(signal, started.resolve())),
    ]);
    await run(SET, { agent });
    await executor.disposeAgent(agent);
    expect((await run(GET, { agent })).text).toBe('gone');
    const waiting = run('await tools.wait()', { agent });
    await started.promise;
    await executor.dispose();
    expect(trail()).toEqual(['start wait', 'settle wait']);
    expect((await waiting).error.code).toBe('ABORTED');
    await expect(run('return 1')).rejects.toThrow(/disposed/);
  });

  describe('createRunCodeTool', () => {
    const inner = (config) => {
      const tools = [tool('inner', (_, { deferContext }) => deferContext('note') ?? 'private')];
      return createRunCodeTool({ name: 'script', description: 'Runs a script.', ptcRuntime: runtime, tools }, config);
    };
    const direct = async (executor, code) =>
      executor.execute({ calls: [{ id: 's', name: 'script', arguments: { code, description: 'x' } }] });

    test("reaches only its own list, through the outer executor's hooks and events", async () => {
      const [script, seen] = [inner(), []];
      const { executor, events } = harness(runtime, [script, tool('outer', () => 1)], {
        guards: [({ name }) => void seen.push(name)],
      });
      const { results, additionalContexts } = await direct(executor, 'return await tools.inner()');
      expect([textOf(results[0]), additionalContexts[0].toolName, events[0].subCallId, seen]).toEqual([
        'private',
        'inner',
        's:ptc:1',
        ['script', 'inner'],
      ]);
      expect(textOf((await direct(executor, 'await tools.outer()')).results[0])).toContain(
        'tools.outer does not exist',
      );
      expect(executor.prompt().system).not.toContain('inner');
      expect(script.sdk()).toContain('inner');
    });

    test('has an allowance of its own, and can be called from a program', async () => {
      const { executor, run } = harness(runtime, [inner({ maxSubCallsPerMinute: 1 })]);
      const { results } = await direct(executor, 'await tools.inner()\n'.repeat(3));
      expect(results[0].error).toMatchObject({
        code: 'CODE_RUN_FAILED',
        message: expect.stringContaining('limit of 2 tool calls'),
      });
      expect((await run('return await tools.script({"code": "return 5", "description": "x"})')).text).toBe('5');
    });
  });
});
