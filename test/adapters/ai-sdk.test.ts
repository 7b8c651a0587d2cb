import { generateText, jsonSchema, stepCountIs, tool } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { expect, test, vi } from 'vitest';
import * as z from 'zod';
import * as z3 from 'zod/v3';
import { createCodeTool } from '../../src/adapters/ai-sdk.js';
import { ToolImage } from '../../src/index.js';
import { SMALL_PNG } from '../../src/testing/conformance/programs.js';
import { pythons, sharedRuntime } from '../support/backends.js';
import { deferred } from '../support/executor.js';

const { runtime: ptcRuntime } = await sharedRuntime(pythons[0]);
const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
const reply = (part) => ({
  content: [part],
  finishReason: { unified: part.input ? 'tool-calls' : 'stop' },
  usage,
  warnings: [],
});

/** Has a scripted model send one program, and gives what that model was then sent. */
async function converse(run_code, code, prompt = 'Go', settings = {}) {
  const replies = [
    reply({
      type: 'tool-call',
      toolCallId: 'same',
      toolName: 'run_code',
      input: JSON.stringify({ code, description: 'Test' }),
    }),
    reply({ type: 'text', text: 'Done' }),
  ];
  const model = new MockLanguageModelV3({ doGenerate: async () => replies.shift() });
  await generateText({ model, prompt, tools: { run_code }, stopWhen: stepCountIs(2), ...settings });
  const [first, second] = model.doGenerateCalls;
  return { offered: first.tools, output: second.prompt.at(-1).content[0].output };
}

test('a tool set of every kind of schema becomes one typed code tool', async () => {
  const tools = {
    add: tool({
      description: 'Add.',
      inputSchema: z.object({ a: z.number(), b: z.number().default(1) }),
      outputSchema: z.number(),
      execute: ({ a, b }) => a + b,
    }),
    old: tool({
      inputSchema: z3.object({ text: z3.string().transform((text) => text.length) }),
      execute: ({ text }) => text,
    }),
    when: tool({
      inputSchema: jsonSchema({ type: 'object', properties: { ms: { type: 'number' } } }),
      execute: ({ ms }) => ({ at: new Date(ms) }),
    }),
    steps: tool({
      inputSchema: z.object({}),
      async *execute() {
        yield 'working';
        yield 'finished';
      },
    }),
  };
  const code = await createCodeTool({ ptcRuntime, tools });
  const { offered, output } = await converse(
    code,
    'return [await tools.add(a=2), await tools.old(text="abcd"), await tools.when(ms=0), await tools.steps()]',
  );
  expect(output).toEqual({ type: 'text', value: '[3,4,{"at":"1970-01-01T00:00:00.000Z"},"finished"]' });
  expect(offered).toMatchObject([
    {
      name: 'run_code',
      description: expect.stringMatching(/def add\(.*-> float/s),
      inputSchema: { required: ['code'] },
    },
  ]);
  for (const bad of ['tools.old(text=1)', 'tools.when(ms="x")']) {
    expect((await converse(code, `await ${bad}`)).output).toMatchObject({
      type: 'error-text',
      value: expect.stringContaining('Invalid arguments'),
    });
  }
  await expect(createCodeTool({ ptcRuntime, tools: { ui: tool({ inputSchema: z.object({}) }) } })).rejects.toThrow(
    /cannot call ui/,
  );
});

test('a tool keeps its need for approval, and is denied where nobody can give it', async () => {
  const paid = [];
  const pay = tool({
    inputSchema: z.object({ amount: z.number() }),
    needsApproval: ({ amount }) => amount > 10,
    execute: ({ amount }) => paid.push(amount),
  });
  const tools = { pay, always: { ...pay, needsApproval: true } };
  const program =
    'for name, amount in [("pay", 1), ("pay", 20), ("pay", 30), ("always", 2)]:\n    try: await tools[name](amount=amount)\n    except ToolCallError as error: print(error)';
  const { output } = await converse(await createCodeTool({ ptcRuntime, tools }), program);
  expect([paid.splice(0), output.value.match(/needs approval/g).length]).toEqual([[1], 3]);
  await converse(
    await createCodeTool({ ptcRuntime, tools, approve: (request) => request.arguments.amount === 20 }),
    program,
  );
  expect(paid).toEqual([1, 20]);
});

test('the model is told not to repeat the calls of the tools that hasEffects names', async () => {
  const made = tool({ inputSchema: z.object({}), execute: () => 1 });
  const run_code = await createCodeTool({ ptcRuntime, tools: { book: made, look: made }, hasEffects: ['book'] });
  const { output } = await converse(run_code, 'await tools.look()\nawait tools.book()\n1 / 0');
  expect(JSON.stringify(output)).toMatch(/do not repeat\), 1: book.*Ran, 1: look/);
  await expect(createCodeTool({ ptcRuntime, tools: {}, hasEffects: ['book'] })).rejects.toThrow('not among the tools');
});

test("conversations overlap, and each one's tools get its own messages", async () => {
  const both = deferred();
  let arrived = 0;
  const meet = tool({ inputSchema: z.object({}), execute: () => (++arrived === 2 ? both.resolve() : both.promise) });
  const who = tool({ inputSchema: z.object({}), execute: (_, { messages }) => messages[0].content });
  const code = await createCodeTool({ ptcRuntime, tools: { meet, who } });
  const results = await Promise.all(
    ['Ann', 'Bo'].map((name) => converse(code, 'await tools.meet()\nreturn await tools.who()', name)),
  );
  expect(results.map(({ output }) => output.value)).toEqual(['Ann', 'Bo']);
});

test('a program gets what toModelOutput shows, and a tool may change its input and declare a date', async () => {
  const inputSchema = z.object({ list: z.array(z.number()).default([]) });
  const image = { type: 'image-data', data: SMALL_PNG, mediaType: 'image/png' };
  const tools = {
    user: tool({
      inputSchema,
      execute: () => ({ name: 'Ann', secret: 's' }),
      toModelOutput: ({ output }) => ({ type: 'json', value: { name: output.name } }),
    }),
    shot: tool({ inputSchema, execute: () => SMALL_PNG, toModelOutput: () => ({ type: 'content', value: [image] }) }),
    sort: tool({
      inputSchema,
      outputSchema: z.object({ at: z.date() }),
      execute: ({ list }) => ({ at: new Date(list.sort()[0]) }),
    }),
  };
  const program = 'return [await tools.user(), (await tools.shot()).width, (await tools.sort(list=[1, 0]))["at"][:4]]';
  expect((await converse(await createCodeTool({ ptcRuntime, tools }), program)).output.value).toBe(
    '[{"name":"Ann"},3,"1970"]',
  );
});

test('an image reaches the model as an image, in a form that the SDK does not warn of', async () => {
  const warn = vi.fn();
  vi.stubGlobal('AI_SDK_LOG_WARNINGS', warn);
  const shot = tool({
    inputSchema: z.object({}),
    execute: () => new ToolImage({ mimeType: 'image/png', data: SMALL_PNG }),
  });
  const { output } = await converse(
    await createCodeTool({ ptcRuntime, tools: { shot } }),
    'inspect("look", await tools.shot())',
  );
  expect(output).toMatchObject({
    type: 'content',
    value: [{ type: 'text', text: 'look' }, { mediaType: 'image/png' }],
  });
  expect(JSON.stringify(output)).toContain(SMALL_PNG);
  expect(JSON.stringify(warn.mock.calls)).not.toContain('deprecated');
});

test.runIf(process.env.POLYPTC_TEST_AI_SDK)(
  'in AI SDK 7, each tool gets its own context, in its description too',
  async () => {
    const keyed = tool({
      description: ({ context }) => `Works in ${context.region}.`,
      inputSchema: z.object({}),
      contextSchema: z.object({ apiKey: z.string(), region: z.string().default('eu') }),
      execute: (_, { context }) => context,
    });
    const other = tool({
      description: () => 'Has no key.',
      inputSchema: z.object({}),
      execute: (_, { context }) => context ?? 'none',
    });
    const code = await createCodeTool({ ptcRuntime, tools: { keyed, other } });
    const program = 'return [await tools.keyed(), await tools.other()]';
    const run = (context) => converse(code, program, 'Go', { toolsContext: { run_code: context } });
    const { offered, output } = await run({ keyed: { apiKey: 'k', region: 'us' } });
    expect(offered[0].description).toMatch(/Works in us\..*Has no key\./s);
    expect(output.value).toBe('[{"apiKey":"k","region":"us"},"none"]');
    expect((await run({ apiKey: 'k' })).output.value).toBe('[{"apiKey":"k","region":"eu"},{"apiKey":"k"}]');
    expect((await run(undefined)).output.value).toContain('It goes in toolsContext.run_code.keyed');
  },
);
