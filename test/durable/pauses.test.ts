import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { UnknownBatchError } from '../../src/index.js';
import { createRunCodeTool } from '../../src/run-code.js';
import { languages, nodes, quick, sharedRuntime } from '../support/backends.js';
import { effectTool, errorOf, harness, readTool, tool } from '../support/executor.js';
import { lapseLeases, refunds, replica, stores } from '../support/stores.js';
import { folderWith, isRunning } from '../support/system.js';

const ONE = 'return await tools.refund({"id": 1})';
const many = (count) => [
  `return [str(each) for each in await asyncio.gather(*[tools.refund(id=n) for n in range(${count})], return_exceptions=True)]`,
  `return Promise.all(Array.from({ length: ${count} }, (_, id) => tools.refund({ id }).catch((error) => error.message)))`,
];

describe.each(stores.map((store, index) => ({ ...store, backend: [quick(languages)[0], nodes[0]][index] })))(
  '$name',
  async (store) => {
    const { runtime } = await sharedRuntime(store.backend);

    /** Two replicas of one store. */
    async function pair(tools, first, second = first) {
      const location = await store.create();
      return [
        await replica(location, runtime, tools, first),
        await replica(location, runtime, tools, second),
        location,
      ];
    }

    test('a person is shown the arguments that the tool will get', async () => {
      const parameters = z.object({ eur: z.number().default(999), at: z.date() });
      const { paid, refund } = refunds({ parameters });
      const [a, b] = await pair([refund]);
      const paused = await a.run('await tools.refund({"at": "2030-01-31"})');
      expect(paused.approvals[0].arguments).toEqual({ eur: 999, at: '2030-01-31T00:00:00.000Z' });
      await b.resume(paused);
      expect(paid).toEqual([{ eur: 999, at: new Date('2030-01-31') }]);
    });

    test('the tool gets the defaults that were shown, though they now come out otherwise', async () => {
      let count = 0;
      const parameters = z.object({
        eur: z.number().default(() => ++count),
        at: z.date().default(() => new Date(count)),
      });
      const { paid, refund } = refunds({ parameters });
      const [a, b] = await pair([refund]);
      const paused = await a.run(many(2).map((code) => code.replace(/id=n|\{ id \}/, '{}')));
      await b.resume(paused);
      expect(paid).toEqual(paused.approvals.map(({ arguments: { eur, at } }) => ({ eur, at: new Date(at) })));
      expect(paid).toHaveLength(2);
    });

    test('a call that waited in its process gets the locals of the resume, and so do its guards', async () => {
      const seen = [];
      const { refund } = refunds({ execute: (_, { locals }) => seen.push(locals) });
      const guards = [({ name, locals }) => void (name === 'refund' && seen.push(locals))];
      const [a] = await pair([refund], { sandboxPolicy: { mode: 'workspace-write' }, guards });
      await a.resume(await a.run(ONE, { locals: 'old' }), undefined, { locals: 'new' });
      expect(seen).toEqual(['new', 'new']);
    });

    test("a tool's note from before the pause is in the result", async () => {
      const [a, b] = await pair([refunds().refund, readTool('look', (_, { note }) => note('Only page 1.'))]);
      expect((await b.resume(await a.run(`await tools.look()\n${ONE}`))).text).toBe('ok\nOnly page 1.');
    });

    test('a pause holds no process, and another replica finishes it, with each event and line once', async () => {
      const { paid, refund } = refunds();
      const [pids, events] = [[], []];
      const look = readTool('look', ({ pid }, { deferContext }) => deferContext('seen') ?? pids.push(pid));
      const [a, b] = await pair([refund, look], {
        policy: ({ name }) => (name === 'refund' ? { decision: 'ask', reason: 'money' } : 'allow'),
      });
      for (const { executor } of [a, b]) {
        for (const type of ['run/start', 'run/output', 'run/end']) executor.on(type, (event) => events.push(event));
        executor.on('tool/ptc-dispatch', ({ name, error }) => events.push({ call: name, code: error?.code }));
      }
      const paused = await a.run('inspect("before")\nawait tools.look()\ninspect(await tools.refund({"id": 1}))', {
        id: 'turn',
      });
      const approvals = [{ id: expect.any(String), name: 'refund', arguments: { id: 1 }, reason: 'money' }];
      expect(paused).toMatchObject({ id: 'turn', status: 'paused', approvals, results: [] });
      const waiting = [{ id: 'turn', agent: 'a', approvals }];
      const lists = await Promise.all([['a'], [], ['b'], [undefined]].map((given) => b.executor.paused(...given)));
      expect(lists).toEqual([waiting, waiting, [], []]);
      const done = await b.resume(paused);
      expect(done).toMatchObject({ status: 'done', text: 'before\nok', additionalContexts: [{ toolName: 'look' }] });
      expect([paid, pids.length, done.run.calls.length, await a.executor.paused('a')]).toEqual([[{ id: 1 }], 1, 2, []]);
      expect(events.flatMap(({ text }) => text ?? []).join('')).toBe('before\nok\n');
      expect(events.filter(({ text }) => text === undefined)).toMatchObject([
        { runId: done.run.id },
        { call: 'look' },
        { call: 'refund', code: 'PAUSED' },
        { paused: true },
        { runId: done.run.id, resumed: true },
        { call: 'refund', code: undefined },
        { runId: done.run.id, durationMs: expect.any(Number) },
      ]);
    });

    test.runIf(process.platform === 'linux' && runtime.backend !== 'pyodide')('its worker is gone', async () => {
      const [a] = await pair([refunds().refund]);
      const paused = await a.run([
        'import os\nawait tools.refund(pid=os.getpid())',
        'await tools.refund({ pid: process.pid })',
      ]);
      expect(isRunning(paused.approvals[0].arguments.pid)).toBe(false);
    });

    test('20 refunds at once are one question, which may be answered in parts, and nobody is asked twice', async () => {
      const [{ paid, refund }, asked] = [refunds(), []];
      const [a, b] = await pair([refund], {
        approve: ({ arguments: { id } }) => asked.push(id) && (id === 19 || 'pause'),
      });
      const first = await a.run(many(20));
      const ids = ({ approvals }) => approvals.map((approval) => approval.arguments.id);
      expect(ids(first)).toEqual([...Array(19).keys()]);
      const second = await b.resume(
        first,
        (_, index) => ({ 0: true, 1: { approved: false, reason: 'too much' }, 5: true })[index],
      );
      expect([ids(second).slice(0, 4), paid]).toEqual([[2, 3, 4, 6], [{ id: 0 }]]);
      const { run } = await a.resume(second);
      expect(run.value.slice(0, 3)).toEqual(['ok', 'refund was denied: it was not approved: too much', 'ok']);
      expect([paid.length, asked.length]).toEqual([19, 20]);
    });

    test('approved twice, at once or later, it pays once and gives the same result', async () => {
      const { paid, refund } = refunds();
      const [a, b] = await pair([refund]);
      const paused = await a.run(ONE, { id: 'turn' });
      expect(await b.run(ONE, { id: 'turn' })).toEqual(paused);
      const results = await Promise.all([a.resume(paused), b.resume(paused), a.resume(paused)]);
      results.push(await b.resume(paused, () => false), await b.run(ONE, { id: 'turn' }));
      expect([results, paid.length]).toEqual([results.map(() => results[0]), 1]);
    });

    test('two executions of one id at once have each effect once', async () => {
      const { paid, refund } = refunds({ needsApproval: false });
      const [a, b] = await pair([refund]);
      const [first, second] = await Promise.all([a.run(ONE, { id: 'turn' }), b.run(ONE, { id: 'turn' })]);
      expect([first, paid.length]).toEqual([second, 1]);
    });

    test("an id is its agent's alone, and goes with its calls; bad requests change nothing", async () => {
      const [a] = await pair([refunds().refund]);
      const paused = await a.run(ONE, { id: "x\0'; DROP TABLE polyptc_batches; --" });
      await expect(a.resume(paused, undefined, { agent: 'b' })).rejects.toThrow(UnknownBatchError);
      await expect(a.run('return 2', { id: paused.id })).rejects.toThrow('other calls');
      await expect(a.resume({ id: paused.id, approvals: [{ id: 'guess' }] })).rejects.toThrow('no approval "guess"');
      await expect(a.resume(paused, () => 'yes')).rejects.toThrow("is 'yes'");
      await expect(a.run(ONE, { agent: {} })).rejects.toThrow('must be a string');
      await expect(a.resume(paused, () => undefined, { signal: AbortSignal.abort() })).rejects.toThrow('aborted');
      expect((await a.run('return 2', { id: paused.id, agent: 'b' })).text).toBe('2');
      expect((await a.resume(paused)).text).toBe('ok');
    });

    test.each([
      ['scope', { scope: () => ({ deny: ['refund', 'first'] }) }, true, 'not available'],
      ['policy', { policy: () => ({ decision: 'deny', reason: 'frozen' }) }, true, 'frozen'],
      ['a guard', { guards: [() => 'closed'] }, true, 'closed'],
      ['the person, whom policy would no longer ask', { policy: () => 'allow' }, false, 'not approved'],
    ])(
      '%s has the last word on a call that is not made yet, and none on those that are',
      async (_, later, decision, message) => {
        const { paid, refund } = refunds({ needsApproval: false });
        const policy = ({ name }) => (name === 'refund' ? 'ask' : 'allow');
        const [a, b] = await pair([refund, effectTool('first', () => 'made')], { policy }, later);
        const paused = await a.run(errorOf('tools.refund()').map((code) => `inspect(await tools.first())\n${code}`));
        const { run } = await b.resume(paused, () => decision);
        expect([run.logs, run.value, paid]).toEqual([['made'], expect.stringContaining(message), []]);
      },
    );

    test('a denied call is not asked about again in a later pass', async () => {
      const [a, b] = await pair([refunds().refund]);
      const attempt = (id) => [
        `try: await tools.refund(id=${id})\nexcept ToolCallError: pass`,
        `await tools.refund({ id: ${id} }).catch(() => {})`,
      ];
      const first = await a.run([0, 1].map((language) => [1, 2, 1].map((id) => attempt(id)[language]).join('\n')));
      expect((await a.resume(await b.resume(first, () => false))).status).toBe('done');
    });

    test("the model's own calls, a wider sandbox and a nested program pause too, and what ran before is not repeated", async () => {
      const [{ paid, refund }, sent] = [refunds({ direct: true }), []];
      const send = effectTool('send', (_, { idempotencyKey }) => sent.push(idempotencyKey), { direct: true });
      const script = createRunCodeTool({ name: 'script', description: '', ptcRuntime: runtime, tools: [send, refund] });
      const [a, b] = await pair([send, refund, script], { maxSandboxMode: 'workspace-write' });
      const calls = [
        { id: '1', name: 'send', arguments: {} },
        a.call(
          'return await tools.script({"code": "await tools.send(); await tools.refund()", "description": ""})',
          {},
          '2',
        ),
        { id: '3', name: 'refund', arguments: '{"id": 3}' },
        a.call('return 4', { sandbox_permissions: 'workspace-write', justification: 'To save.' }, '4'),
      ];
      const first = await a.executor.execute({ agent: 'a', calls });
      expect(first.approvals.map((approval) => approval.arguments)).toEqual([{}, { id: 3 }]);
      const second = await b.resume(first);
      expect(second.approvals).toMatchObject([{ escalation: 'workspace-write', reason: 'To save.' }]);
      const done = await a.resume(second);
      expect([done.text, paid.length, new Set(sent).size, sent.length]).toEqual(['1\nok\nok\n4', 2, 2, 2]);
      expect(done.results[1].run.calls.map(({ name }) => name)).toEqual(['send', 'refund', 'script']);
    });

    describe('a program that may write its workspace', () => {
      const APPEND = [
        'open("log", "a").write("x")\nawait tools.send()\nawait tools.refund()\nreturn open("log").read()',
        'const fs = require("fs"); fs.appendFileSync("log", "x"); await tools.send(); await tools.refund(); return fs.readFileSync("log", "utf8")',
      ];
      const writing = () => ({ workingDirectory: folderWith(), sandboxPolicy: { mode: 'workspace-write' } });
      const send = effectTool('send', () => 1);

      test('waits in its process, for a decision from any replica', async () => {
        const [a, b] = await pair([refunds().refund, send], writing());
        const request = new AbortController();
        const paused = await a.run(APPEND, { signal: request.signal });
        request.abort();
        expect((await b.resume(paused)).text).toBe('x');
      });

      test('is reported as lost, with its effects, if that goes', async () => {
        const { paid, refund } = refunds();
        const [a, b, location] = await pair([refund, send], writing());
        const paused = await a.run(APPEND);
        await a.executor.dispose();
        await lapseLeases(location);
        const { run, text } = await b.resume(paused);
        expect([run.failure.kind, paid]).toEqual(['lost', []]);
        expect(text).toMatch(/do not repeat\), 1: send.*Never started, 1: refund/s);
      });
    });

    test('a pause expires as denied, and a finished batch is deleted after keepMs or with its agent', async () => {
      const { paid, refund } = refunds();
      const [a, b] = await pair([refund], { config: { pauseTimeoutMs: 1 } }, { config: { keepMs: 1 } });
      const paused = await a.run(errorOf('tools.refund()'));
      await expect.poll(() => a.executor.paused('a')).toEqual([]);
      expect([(await b.resume(paused)).text, paid]).toEqual([expect.stringContaining('expired'), []]);
      await expect.poll(() => b.resume(paused).catch((error) => error.name)).toBe('UnknownBatchError');
      const [mine, theirs] = [await b.run(ONE), await b.run(ONE, { agent: 'b' })];
      await a.executor.disposeAgent('a');
      await expect(b.resume(mine)).rejects.toThrow(UnknownBatchError);
      expect((await b.resume(theirs, undefined, { agent: 'b' })).text).toBe('ok');
    });

    test('a batch goes on in the sandbox that it began with, though the other replica has a wider one', async () => {
      const ctx = { workingDirectory: folderWith(), sandboxPolicy: { mode: 'workspace-write' } };
      const [a, b] = await pair([refunds().refund], ctx);
      await a.executor.setSandboxMode('read-only', 'a');
      const paused = await a.executor.execute({ agent: 'a', calls: [a.call(ONE), a.call('return 2', {}, 'd')] });
      expect((await b.resume(paused)).results.map(({ run }) => [run.value, run.sandbox.mode])).toEqual([
        ['ok', 'read-only'],
        [2, 'read-only'],
      ]);
    });

    test('the allowance and the deadline carry on', async () => {
      let control;
      function spyingRun(spec, options) {
        function started(given) {
          control = given;
          options.started(given);
        }
        return runtime.run(spec, { ...options, started });
      }
      const ptcRuntime = { ...runtime, run: spyingRun };
      const spent = [];
      const tools = [
        refunds().refund,
        readTool('spend', () => control.setSpentMs(30_000)),
        readTool('ask', () => spent.push(control.spentMs())),
      ];
      const { run, resume } = await replica(await store.create(), ptcRuntime, tools, {
        config: { maxSubCallsPerMinute: 3 },
      });
      const source = ['spend', 'refund', 'ask', 'ask'].map((name) => `await tools.${name}()`).join('\n');
      expect((await resume(await run(source, { args: { timeoutMs: 60_000 } }))).text).toContain(
        'limit of 3 tool calls',
      );
      expect(spent.map((ms) => ms >= 30_000)).toEqual([true]);
    });

    test("without a store, 'pause' and resume name the fix", async () => {
      const { run, executor } = harness(runtime, [tool('t', () => 1, { needsApproval: true })], {
        approve: () => 'pause',
      });
      expect((await run('await tools.t()')).text).toContain('openStore');
      await expect(executor.resume({ id: 'x' })).rejects.toThrow('openStore');
    });
  },
);
