import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { deferred } from '../../src/core/async.js';
import { Kind, packFrame } from '../../src/core/protocol/frames.js';
import { backends, ownRuntime, quick, sharedRuntime } from '../support/backends.js';
import { observedOn, openCall, SPIN, WAIT } from '../support/runs.js';

describe.each(quick(backends))('$name', async (backend) => {
  const run = observedOn((await sharedRuntime(backend)).runtime);

  test('it hears the start, then calls by number, then the stop', async () => {
    const heard = [];
    const observer = {
      started: () => heard.push('started'),
      calling: (number) => heard.push(number),
      stopped: () => heard.push('stopped'),
    };
    const tools = { note: (...args) => heard.push(args) };
    await run('await tools.note()\nawait tools.note()', { tools, observer });
    expect(heard).toEqual(['started', 1, [{}], 2, [{}], 'stopped']);
  });

  test('output arrives while the program runs, in whole characters and once', async () => {
    const call = openCall();
    const texts = [];
    const output = (text) => texts.push(text) && call.answer();
    const source = [
      'print("€" * 100_000, flush=True)\nawait tools.wait()\n"last"',
      'console.log("€".repeat(100_000)); await tools.wait(); "last"',
    ];
    const result = await run(source, { tools: { wait: call.wait }, observer: { output } });
    expect(texts.join('')).toBe(`${'€'.repeat(100_000)}\n`);
    expect(result.output).toEqual([{ type: 'text', text: texts.join('') }]);
  });

  // The program writes the frame itself, so that it can name any call. Pyodide cannot.
  test.skipIf(backend.options.backend === 'pyodide')(
    'it hears of a cancelled call by its number in the run',
    async () => {
      const run = observedOn((await ownRuntime(backend, { retainState: true })).runtime);
      const cancelled = [];
      const request = {
        stateOwner: {},
        tools: { ping() {} },
        observer: { cancelled: (number) => cancelled.push(number) },
      };
      const cancel = (id) => {
        const hex = packFrame(Kind.cancelCall, id).toString('hex');
        return [
          `import os\nawait tools.ping()\nos.write(3, bytes.fromhex("${hex}"))`,
          `await tools.ping(); require("fs").writeSync(4, Buffer.from("${hex}", "hex"))`,
        ];
      };
      // The worker numbers its calls across runs. It is taken as soon as it is ready, so it has had no warm-up.
      for (const id of [1, 2, 2]) expect((await run(cancel(id), request)).error).toBeUndefined();
      expect(cancelled).toEqual([1, 1]);
      expect((await run(cancel(99), request)).error.kind).toBe('protocol');
    },
  );

  test('idle resolves once the calls that follow from earlier replies have arrived, past an initializer too', async () => {
    const { runtime } = await ownRuntime(backend);
    runtime.registerEnvironmentInitializer('1');
    const [first, rest] = [openCall(), openCall()];
    const wait = vi.fn(rest.wait);
    const source = [
      'await tools.first()\nsum(range(500_000))\nawait asyncio.gather(tools.wait(), tools.wait())',
      'await tools.first(); for (let i = 0; i < 1e7; i++); await Promise.all([tools.wait(), tools.wait()])',
    ];
    const { promise, resolve } = deferred();
    const started = (control) => control.idle().then(() => resolve(control));
    const result = observedOn(runtime)(source, { tools: { first: first.wait, wait }, observer: { started } });
    const [control] = await Promise.all([promise, first.called]);
    first.answer();
    await control.idle();
    expect(wait).toHaveBeenCalledTimes(2);
    rest.answer();
    expect((await result).error).toBeUndefined();
    await control.idle();
  });

  test('a held clock does not count waiting, and counts again when it is let go', async () => {
    let control;
    const observer = { started: (given) => (control = given) };
    const wait = () => sleep(1300, 'yes').finally(control.holdClock());
    const tools = { wait, hang: openCall().wait, log: vi.fn() };
    const { error } = await run('await tools.wait()\nawait tools.log()\nawait tools.hang()', {
      tools,
      observer,
      timeoutMs: 1000,
    });
    expect([tools.log.mock.calls.length, error.kind]).toEqual([1, 'timeout']);
  });

  test('a held clock counts computing', async () => {
    const observer = { started: (control) => control.holdClock() };
    const { error } = await run(SPIN, { tools: { started() {} }, observer, timeoutMs: 300 });
    expect(error).toEqual({ kind: 'timeout', message: 'The program did not finish within 300 ms.' });
  });

  test('an observer that throws is a warning, and the run goes on', async () => {
    const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    const started = () => {
      throw new Error('oops');
    };
    expect((await run(WAIT, { tools: { wait: () => 1 }, observer: { started } })).value).toBe(1);
    expect(warn).toHaveBeenCalledWith("A run's observer threw: oops");
  });
});
