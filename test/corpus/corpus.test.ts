// A regression corpus. Each program was written once by a model, from an earlier prompt and its task alone.
import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { PtcExecutor } from '../../src/index.js';
import { nodes, pythons, sharedRuntime } from '../support/backends.js';
import tasks from './tasks.json' with { type: 'json' };
import { corpusTools } from './tools.js';

describe.each([...pythons, nodes[0]])('$name', async (backend) => {
  const { runtime: ptcRuntime } = await sharedRuntime(backend);
  const folder = new URL(`programs/${ptcRuntime.language}/`, import.meta.url);

  test.each(readdirSync(folder))('%s', async (file) => {
    const { answer, effects: expected = [] } = tasks.find(({ id }) => file.startsWith(id));
    const { tools, effects } = corpusTools();
    const code = readFileSync(new URL(file, folder), 'utf8');
    const calls = [{ id: 'c', name: 'run_code', arguments: { code, description: 'Solve the task' } }];
    const executor = new PtcExecutor({ ptcRuntime, tools });
    const { system } = executor.prompt();
    expect(tools.filter(({ name }) => !system.includes(name) && !system.includes(name.replace(/\W/g, '_')))).toEqual(
      [],
    );
    // After an agent's first run, most TypeScript programs get a realm. The durable tests run them in new processes.
    if (ptcRuntime.language === 'typescript')
      await executor.execute({ agent: 'ada', calls: [{ ...calls[0], arguments: { code: '1' } }] });
    const [{ error, content }] = (await executor.execute({ agent: 'ada', calls })).results;
    expect(error).toBeUndefined();
    expect(JSON.parse(content.at(-1).text.split('\n').at(-1))).toEqual(answer);
    expect(effects.sort()).toEqual(expected);
  });
});
