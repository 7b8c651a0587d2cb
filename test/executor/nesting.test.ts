import { describe, expect, test } from 'vitest';
import { createRunCodeTool } from '../../src/run-code.js';
import { languages, ownRuntime, quick } from '../support/backends.js';
import { harness } from '../support/executor.js';

describe.each(quick(languages))('$name', (backend) => {
  test('a program tool that a program calls does not queue behind that program', async () => {
    const { runtime: ptcRuntime } = await ownRuntime(backend, { maxConcurrentRuns: 1, timeoutMs: 20_000 });
    const { run } = harness(ptcRuntime, [createRunCodeTool({ name: 'inner', description: '', ptcRuntime, tools: [] })]);
    expect((await run('await tools.inner({"code": "1 + 1", "description": ""})')).text).toBe('2');
  });
});
