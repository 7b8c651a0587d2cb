import { AsyncLocalStorage } from 'node:async_hooks';
import { execa } from 'execa';
import { describe, expect, test, vi } from 'vitest';
import { backends, quick, sharedRuntime } from '../support/backends.js';
import { observedOn } from '../support/runs.js';
import { library } from '../support/system.js';

test('detached work sees no store, even if polyptc was loaded inside a request', async () => {
  const users = new AsyncLocalStorage();
  vi.resetModules();
  const { detached } = await users.run('loader', () => import('../../src/core/async-context.js'));
  const store = () => detached(() => users.getStore());
  expect([users.run('caller', store), detached(() => users.run('inner', store))]).toEqual([undefined, undefined]);
});

describe.each(quick(backends))('$name', async (backend) => {
  const run = observedOn((await sharedRuntime(backend, { retainState: true })).runtime);

  test('200 interleaved users on shared workers each see their own store in bindings and observers', async () => {
    const users = new AsyncLocalStorage();
    const owners = [{}, {}];
    const source = [
      'print(1)\nawait tools.now()\nawait tools.lazy()',
      'console.log(1); await tools.now(); await tools.lazy()',
    ];
    const request = async (user) => {
      const seen = {};
      const see = (where) => () => {
        seen[where] = users.getStore();
      };
      // biome-ignore lint/suspicious/noThenProperty: query builders are such objects
      const tools = { now: see('now'), lazy: () => ({ then: (resolve) => resolve(see('lazy')()) }) };
      const observer = { started: see('started'), output: see('output'), stopped: see('stopped') };
      await run(source, { tools, observer, stateOwner: owners[user % 2] });
      expect(seen).toEqual({ started: user, output: user, now: user, lazy: user, stopped: user });
    };
    await Promise.all(Array.from({ length: 200 }, (_, user) => users.run(user, request, user)));
  });

  test('nothing keeps the stores, bindings or owners of finished requests', async () => {
    const script = `import { AsyncLocalStorage } from 'node:async_hooks';
      import { createRequire } from 'node:module';
      import { setTimeout as sleep } from 'node:timers/promises';
      import { fileURLToPath } from 'node:url';
      // This opens the standard streams, which keep the stores in which they were first used.
      import 'node:process';
      const users = new AsyncLocalStorage();
      const kept = new Map();
      const request = (name, work) => {
        const store = {};
        kept.set(name, new WeakRef(store));
        return new Promise((resolve) => users.run(store, async () => resolve(await work(store))));
      };
      const { createRuntime } = await request('load', () => createRequire(process.cwd() + '/')(fileURLToPath('${library}')));
      const runtime = await request('create', () => createRuntime(${JSON.stringify({ ...backend.options, retainState: true })}));
      for (const name of ['fresh', 'retained', 'cancelled']) {
        await request(name, async (store) => {
          const caller = new AbortController();
          let control;
          const wait = async () => {
            const release = control.holdClock();
            await control.idle();
            release();
            if (name === 'cancelled') caller.abort();
            return users.getStore() === store;
          };
          const stateOwner = name === 'fresh' ? undefined : store;
          const bindings = [{ global: 'tools', functions: { wait } }];
          const spec = runtime.resolve({ program: 'return await tools.wait()', bindings, stateOwner, signal: caller.signal });
          const { value, error } = await runtime.run(spec, { started: (given) => (control = given) });
          console.log(value ?? error.kind);
        });
      }
      // Before Node 24, the module loader itself keeps the stores in which any ES module was loaded.
      if (parseInt(process.versions.node) < 24) kept.delete('load');
      const alive = () => [...kept].filter(([, ref]) => ref.deref()).map(([name]) => name);
      for (let tries = 0; tries < 20 && alive().length > 0; tries++) await sleep(20).then(() => gc());
      console.log(alive());
      await runtime.dispose();`;
    const { stdout } = await execa(process.execPath, ['--expose-gc', '--input-type=module', '-e', script]);
    expect(stdout.split('\n')).toEqual(['true', 'true', 'abort', '[]']);
  });
});
