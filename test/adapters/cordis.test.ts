import { Context } from '@deepseek-ai/cordis';
import { expect, onTestFinished, test } from 'vitest';
import { executorPlugin, runtimePlugin } from '../../src/adapters/cordis.js';
import { languages } from '../support/backends.js';
import { deferred, textOf, tool, untilCancelled } from '../support/executor.js';

const [python, typescript] = languages.map(({ options }) => options);
const call = (code, name = 'run_code') => ({ calls: [{ id: 'c', name, arguments: { code, description: 'Test' } }] });

function context() {
  const root = new Context();
  onTestFinished(() => root.fiber.dispose());
  return root;
}

test("the executor starts once a runtime is there, withdraws with it, and follows the next one's language", async () => {
  const root = context();
  const started = deferred();
  const tools = [
    tool('wait', (_, { signal }) => {
      started.resolve();
      return untilCancelled(signal);
    }),
  ];
  const fiber = await root.plugin(executorPlugin, { tools });
  expect(root.get('ptcExecutor')).toBeUndefined();

  const provider = await root.plugin(runtimePlugin, python);
  await fiber.await();
  const { ptcExecutor, ptcRuntime } = root;
  expect(ptcExecutor.prompt().system).toContain('```python');
  expect((await ptcExecutor.execute(call('', 'wait'))).results[0].error.code).toBe('UNKNOWN_TOOL');
  const running = ptcExecutor.execute(call('await tools.wait()'));
  await started.promise;

  await provider.dispose();
  expect((await running).results[0].error.code).toBe('ABORTED');
  expect([root.get('ptcExecutor'), root.get('ptcRuntime')]).toEqual([undefined, undefined]);
  await expect(ptcExecutor.execute(call('', 'wait'))).rejects.toThrow(/disposed/);
  await expect(ptcRuntime.run(ptcRuntime.resolve({ program: '', bindings: [] }))).rejects.toThrow(/disposed/);

  await root.plugin(runtimePlugin, typescript);
  await fiber.await();
  expect(textOf((await root.ptcExecutor.execute(call('typeof tools.wait'))).results[0])).toBe('function');
});

test('a scope allows one executor, and an isolated scope has its own', async () => {
  const root = context();
  await root.plugin(runtimePlugin, typescript);
  await root.plugin(executorPlugin, { tools: [tool('outer', () => 1)] });
  await expect(root.plugin(executorPlugin, { tools: [] }).await()).rejects.toThrow(/"ptcExecutor" has been registered/);
  const inner = root.isolate('ptcExecutor');
  await inner.plugin(executorPlugin, { tools: [tool('inner', () => 1)], config: { sdk: 'index' } });
  expect(root.get('ptcExecutor').prompt().system).toContain('outer(');
  expect(inner.get('ptcExecutor').prompt().system).toMatch(/```text\ninner/);
});
