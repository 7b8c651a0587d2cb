import { describe, expect, test } from 'vitest';
import { languages, sharedRuntime } from '../support/backends.js';
import { errorOf, harness, readTool } from '../support/executor.js';

const value = { name: 'Ada', pin: '1234' };
const user = readTool('get-user', () => value, {
  executeRaw: () => ({
    value,
    raw: { status: 200, cookie: 'c00kie', body: value },
    rebuild: (body) => ({ status: 200, body }),
  }),
});
const RAW = 'return await tools["get-user"].raw()';

describe.each(languages)('$name', async (backend) => {
  const { runtime } = await sharedRuntime(backend);
  const raw = async (ctx) => (await harness(runtime, [user], ctx).run(RAW)).run;

  test('gives the whole result, for the tools that have one', async () => {
    expect((await raw({})).value).toEqual({ status: 200, cookie: 'c00kie', body: value });
    const { run } = await harness(runtime, [readTool('ping', () => 1)]).run(errorOf('tools.ping.raw()'));
    expect(run.value).toMatch(/^ping has no raw form/);
  });

  test('passes scope, policy and the allowance', async () => {
    expect((await raw({ scope: () => ({ deny: ['get-user'] }) })).failure.message).toContain('does not exist');
    const policy = ({ name }) => (name === 'get-user' ? 'deny' : 'allow');
    expect((await raw({ policy })).failure.message).toContain('get-user was denied');
    const { text } = await harness(runtime, [user], { config: { maxSubCallsPerMinute: 1 } }).run([
      'while True: await tools["get-user"].raw()',
      'for (;;) await tools["get-user"].raw()',
    ]);
    expect(text).toContain('exceeded its limit of 2 tool calls');
  });

  test('holds nothing that an output policy did not pass', async () => {
    const under = (rule) =>
      raw({ outputPolicy: ({ name }, output) => (name === 'get-user' ? rule(output) : undefined) });
    expect((await under(({ value }) => ({ value: { name: value.name } }))).value).toEqual({
      status: 200,
      body: { name: 'Ada' },
    });
    const hideCookie = ({ content: [{ text }] }) =>
      text.includes('c00kie') ? { content: text.replace('c00kie', '***') } : undefined;
    expect((await under(hideCookie)).value).toEqual({ status: 200, cookie: '***', body: value });
    expect((await under(() => ({ block: 'Private.' }))).failure.message).toContain('Private.');
  });
});
