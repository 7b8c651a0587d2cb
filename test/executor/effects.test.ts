import { describe, expect, test } from 'vitest';
import { OutcomeUnknownError } from '../../src/index.js';
import { createRunCodeTool } from '../../src/run-code.js';
import { nodes, pythons, quick, sharedRuntime } from '../support/backends.js';
import { deferred, effectTool, errorOf, harness, readTool, tool, untilCancelled } from '../support/executor.js';

describe.each(quick([...pythons, nodes[0]]))('$name', async (backend) => {
  const { runtime } = await sharedRuntime(backend, { retainState: true });
  const pay = effectTool('pay', () => 'paid', { output: true });

  test('"do not repeat" is said only of a tool that declares effects', async () => {
    const tools = [pay, tool('select', () => 1, { output: true }), readTool('read', () => 1, { output: true })];
    const { run } = await harness(runtime, tools).run(
      'await tools.select()\nawait tools.read()\nawait tools.pay()\ninspect.nowhere()',
    );
    expect(run.notes).toEqual([
      'Calls with effects:',
      '- Completed (do not repeat), 1: pay({})',
      '- Ran, 1: select({})',
    ]);
  });

  test.each([300, 600_000])('17 calls that differ only after %i characters can be told apart', async (length) => {
    const source = [
      `for n in range(17): await tools.pay(sql="x" * ${length} + f" row{n}; " + "y" * 300)\ninspect.nowhere()`,
      `for (let n = 0; n < 17; n++) await tools.pay({ sql: "x".repeat(${length}) + \` row\${n}; \` + "y".repeat(300) }); inspect.nowhere()`,
    ];
    const { text } = await harness(runtime, [pay]).run(source);
    expect(text.match(/row\d+;/g)).toEqual(Array.from({ length: 17 }, (_, n) => `row${n};`));
    expect(text.length).toBeLessThan(6000);
  });

  test('a long list keeps its first calls and its last', async () => {
    const { run } = await harness(runtime, [pay]).run([
      'for n in range(300): await tools.pay(n=n)\ninspect.nowhere()',
      'for (let n = 0; n < 300; n++) await tools.pay({ n }); inspect.nowhere()',
    ]);
    expect(
      run.notes
        .at(-1)
        .match(/\d+( more)?/g)
        .join(),
    ).toBe('300,0,1,2,3,288 more,292,293,294,295,296,297,298,299');
  });

  test('an unknown outcome is called that, and is listed even if the program carries on', async () => {
    const flaky = effectTool('flaky', () => Promise.reject(new OutcomeUnknownError('the line went dead')));
    const { text, run } = await harness(runtime, [flaky]).run(errorOf('tools.flaky()'));
    expect(text).toMatch(
      /^Outcome unknown.*the line went dead\n.*- Outcome unknown \(check before repeating\), 1: flaky/s,
    );
    expect(run.calls).toMatchObject([{ status: 'unknown', errorCode: 'OUTCOME_UNKNOWN' }]);
  });

  test("a nested program's payment is listed, whichever program then fails", async () => {
    const script = createRunCodeTool({ name: 'script', description: '', ptcRuntime: runtime, tools: [pay] });
    const { run } = harness(runtime, [script]);
    const nested = (rest) => `tools.script({"code": "await tools.pay()${rest}", "description": ""})`;
    const swallowed = [
      `try: await ${nested('; inspect.nowhere()')}\nexcept Exception: pass`,
      `await ${nested('; inspect.nowhere()')}.catch(() => {})`,
    ];
    for (const source of [
      `await ${nested('; inspect.nowhere()')}`,
      `await ${nested('')}\ninspect.nowhere()`,
      swallowed,
    ]) {
      expect((await run(source)).run.notes).toContain('- Completed (do not repeat), 1: pay({})');
    }
    const context = { callId: 'alone', signal: new AbortController().signal };
    await expect(
      script.execute({ code: 'await tools.pay(); inspect.nowhere()', description: '' }, context),
    ).rejects.toThrow('1: pay({})');
    await script.dispose();
  });

  test.each([
    ['throws', () => JSON.parse('{'), undefined],
    ['has its output blocked', () => 1, ({ name }) => (name === 'end' ? { block: 'no' } : undefined)],
    ['returns what is not JSON', () => NaN, undefined],
  ])('a tool that concludes the turn and then %s does not conclude it', async (_, body, outputPolicy) => {
    const end = tool('end', (_, { concludeTurn }) => concludeTurn() ?? body(), { direct: true });
    const { run, executor } = harness(runtime, [end], { outputPolicy });
    expect((await run(errorOf('tools.end()'))).concluded).toBe(false);
    expect((await executor.execute({ calls: [{ id: 'd', name: 'end', arguments: {} }] })).concluded).toBe(false);
  });

  test.runIf(runtime.language === 'typescript')(
    'a payment that lost a race and ended after its program is listed',
    async () => {
      const ended = deferred();
      const late = effectTool('late', () => ended.promise.then(() => 'paid'));
      // A read is aborted when its program ends.
      const watch = readTool('watch', (_, { signal }) => untilCancelled(signal).finally(ended.resolve));
      const { text } = await harness(runtime, [{ ...late, isConcurrencySafe: true }, watch]).run(
        'console.log(await Promise.race([tools.late(), tools.watch(), new Promise((go) => setTimeout(go, 5, "timed out"))]))',
      );
      expect(text).toMatch(/^timed out\nThe program ended before all of its calls did.*\(do not repeat\), 1: late/s);
    },
  );

  describe.runIf(runtime.language === 'python')('cancelled calls', () => {
    // `sdk.search` is answered at once, so when it returns, the host has seen all that came before it.
    const QUEUE =
      'tasks = [asyncio.create_task(tools.pay(id=n)) for n in range(5)]\nawait asyncio.sleep(0)\nawait sdk.search("x")\n';

    async function runWithSlowPay(code, extra) {
      const [paid, go] = [[], deferred()];
      const slowPay = effectTool('pay', ({ id }) => go.promise.then(() => paid.push(id)));
      const { run, executor } = harness(runtime, [slowPay], extra);
      executor.on('run/output', go.resolve);
      return { ...(await run(`${QUEUE}${code}`)), paid };
    }

    test('never start, if they had not', async () => {
      const code =
        'for task in tasks[1:]: task.cancel()\nawait sdk.search("x")\nprint("go")\nawait tasks[0]\nawait tools.pay(id=9)';
      expect(await runWithSlowPay(code)).toMatchObject({ paid: [0, 9], text: 'go' });
    });

    test('finish and are reported, if they had', async () => {
      const { paid, text } = await runWithSlowPay(
        'for task in tasks: task.cancel()\nawait sdk.search("x")\nprint("go")',
      );
      expect(paid).toEqual([0]);
      expect(text).toMatch(
        /cancelled a call that had started.*\(do not repeat\), 1: pay\({"id":0}\).*Never started, 4/s,
      );
    });

    test('withdraw their request for approval, and abort a running read', async () => {
      const approve = ({ signal }) => untilCancelled(signal).catch(() => true);
      const tools = [
        { ...pay, needsApproval: true },
        readTool('read', (_, { signal }) => untilCancelled(signal)),
        tool('last', () => 1),
      ];
      const code =
        'for call in tools.pay(), tools.read():\n    task = asyncio.create_task(call)\n    await sdk.search("x")\n    task.cancel()\nawait tools.last()';
      const { run } = await harness(runtime, tools, { approve }).run(code);
      expect(run.calls.map(({ status }) => status)).toEqual(['never-started', 'unknown', 'completed']);
    });
  });
});
