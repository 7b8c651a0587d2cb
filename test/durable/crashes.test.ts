import { once } from 'node:events';
import { execa } from 'execa';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { StoreError } from '../../src/index.js';
import { languages, sharedRuntime } from '../support/backends.js';
import { deferred, effectTool, readTool } from '../support/executor.js';
import { lapseLeases, replica, sqlite, stores } from '../support/stores.js';
import { library } from '../support/system.js';

const { runtime } = await sharedRuntime(languages[0]);
const THREE = 'for n in range(3):\n    print("paying", n)\n    await tools.pay(n=n)\nreturn "all"';

/** A store that dies at its nth write, before or after making it, as its process might. */
const dyingAt = (nth, isWritten) => (store) => {
  let writes = 0;
  const dying =
    (name) =>
    async (...args) => {
      if (++writes < nth) return store[name](...args);
      if (writes === nth && isWritten) await store[name](...args);
      throw new StoreError('It died.');
    };
  return {
    ...store,
    ...Object.fromEntries(['append', 'update', 'decide', 'release'].map((name) => [name, dying(name)])),
  };
};

describe.each(stores)('$name', (store) => {
  test('a host that is killed during an effect is taken over within 15 s, and that call is listed, not repeated', async () => {
    const location = await store.create();
    const paid = [];
    const { run, call } = await replica(location, runtime, [effectTool('pay', ({ n }) => paid.push(n))]);
    const script = `import { createRuntime, PtcExecutor } from '${library}';
      import { openStore } from '${new URL('store.js', library)}';
      const execute = ({ n }) => n === 0 || new Promise(() => console.log('paying'));
      const tools = [{ name: 'pay', description: '', parameters: {}, hasEffects: true, execute }];
      const [ptcRuntime, store] = [await createRuntime(${JSON.stringify(languages[0].options)}), await openStore(${JSON.stringify(location)})];
      await new PtcExecutor({ ptcRuntime, tools, store }).execute(${JSON.stringify({ agent: 'a', id: 'turn', calls: [call(THREE)] })});`;
    const host = execa(process.execPath, ['--input-type=module', '-e', script], { reject: false });
    onTestFinished(() => void host.kill('SIGKILL'));
    await once(host.stdout, 'data');
    host.kill('SIGKILL');
    if (store !== sqlite) await lapseLeases(location);
    const killedAt = performance.now();
    const { text, run: summary } = await run(THREE, { id: 'turn' });
    expect([summary.failure.kind, paid, performance.now() - killedAt < 15_000]).toEqual(['interrupted', [], true]);
    expect(text).toMatch(/do not repeat\), 1: pay\({"n":0}\)\n- Outcome unknown .*, 1: pay\({"n":1}\)\n.*paying 1$/s);
  });

  test.each([false, true])(
    'a host that stood still starts nothing once it is taken over; isIdempotent: %s',
    async (isIdempotent) => {
      const [location, reached, wake, calls] = [await store.create(), deferred(), deferred(), []];
      const pay = (host) =>
        effectTool(
          'pay',
          async ({ n }, { idempotencyKey }) => {
            calls.push({ call: `${host} ${n}`, idempotencyKey });
            if (host === 'old' && n === 1) await (reached.resolve() ?? wake.promise);
          },
          { isIdempotent },
        );
      const old = (await replica(location, runtime, [pay('old')])).run(THREE, { id: 'turn' });
      await reached.promise;
      await lapseLeases(location);
      const result = await (await replica(location, runtime, [pay('new')])).run(THREE, { id: 'turn' });
      wake.resolve();
      expect(await old).toEqual(result);
      expect(calls.map(({ call }) => call)).toEqual(['old 0', 'old 1', ...(isIdempotent ? ['new 1', 'new 2'] : [])]);
      expect(new Set(calls.map(({ idempotencyKey }) => idempotencyKey)).size).toBe(isIdempotent ? 3 : 2);
    },
  );

  test('for any program and any points of failure, no effect happens twice, and each is reported', async () => {
    const location = await store.create();
    const step = fc.constantFrom('tools.pay', 'tools.refund', 'tools.look');
    const programs = fc.array(
      fc.array(fc.array(step, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 3 }),
      { minLength: 1, maxLength: 3 },
    );
    const failures = fc.array(fc.tuple(fc.integer({ min: 1, max: 8 }), fc.boolean()), { minLength: 1, maxLength: 3 });
    let batches = 0;
    const property = fc.asyncProperty(programs, failures, async (stages, deaths) => {
      const [effects, id] = [[], `batch ${++batches}`];
      const effect = async ({ key }) => effects.push(key) && new Promise((resolve) => setImmediate(resolve));
      const tools = [
        effectTool('pay', effect),
        effectTool('refund', effect, { needsApproval: true, isConcurrencySafe: true }),
        readTool('look', Math.random),
      ];
      const lines = stages.map((chains) => `await asyncio.gather(${chains.map((chain) => `chain(${chain})`)})`);
      const code = `import uuid\nasync def chain(*steps):\n    last = None\n    for step in steps: last = await step(key=str(uuid.uuid4()), last=last)\n${lines.join('\n')}`;
      let batch;
      for (const death of [...deaths, [Infinity]]) {
        const {
          run,
          resume,
          executor,
          store: opened,
        } = await replica(location, runtime, tools, { wrap: dyingAt(...death) });
        try {
          for (batch = await run(code, { id }); batch.status === 'paused'; ) batch = await resume(batch);
        } catch (error) {
          expect(error).toBeInstanceOf(StoreError);
        }
        await executor.dispose().then(() => opened.close());
        await lapseLeases(location);
      }
      const keys = (...statuses) =>
        batch.run.calls
          .filter(({ name, status }) => name !== 'look' && statuses.includes(status))
          .map((call) => call.arguments.key);
      expect(new Set(effects).size).toBe(effects.length);
      expect(keys('completed', 'unknown')).toEqual(expect.arrayContaining(effects));
      expect(effects).toEqual(expect.arrayContaining(keys('completed')));
      expect(batch.run.failure?.kind).toBe(keys('unknown').length > 0 ? 'interrupted' : undefined);
      if (!batch.run.failure) expect(batch.run.calls).toHaveLength(stages.flat(2).length);
    });
    await fc.assert(property, {
      seed: 3,
      numRuns: (runtime.backend === 'cpython' ? 40 : 2) * Number(process.env.POLYPTC_FUZZ ?? 1),
    });
  });

  test('a call with effects costs two commits, and reads cost none', async () => {
    let pages = 0;
    const wrap = (plain) => ({ ...plain, append: (...args) => ++pages && plain.append(...args) });
    const { run } = await replica(
      await store.create(),
      runtime,
      [effectTool('pay', () => 1), readTool('look', () => 1)],
      { wrap },
    );
    await run(`for _ in range(50): await tools.look()\n${THREE}`);
    expect(pages).toBe(6);
  });
});
