import { tool } from '@langchain/core/tools';
import { Command, MemorySaver, MessagesAnnotation, StateGraph } from '@langchain/langgraph';
import { ToolNode } from '@langchain/langgraph/prebuilt';
import { ChatOpenAI } from '@langchain/openai';
import { createAgent } from 'langchain';
import { afterAll, expect, test, vi } from 'vitest';
import * as z from 'zod';
import * as z3 from 'zod/v3';
import { createCodeTool } from '../../src/adapters/langchain.js';
import { PtcExecutor, ToolRegistry } from '../../src/index.js';
import { openStore } from '../../src/store/index.js';
import { SMALL_PNG } from '../../src/testing/conformance/programs.js';
import { pythons, sharedRuntime } from '../support/backends.js';
import { tool as ownTool } from '../support/executor.js';
import { scriptedModel, TWO_PAUSES } from '../support/scripted-model.js';

for (const name of ['LANGSMITH_TRACING', 'LANGSMITH_TRACING_V2', 'LANGCHAIN_TRACING_V2']) vi.stubEnv(name, 'false');
const { runtime: ptcRuntime } = await sharedRuntime(pythons[0]);
const store = await openStore(':memory:');
afterAll(() => store.close());

const modelOf = ({ apiKey, baseURL }) => new ChatOpenAI({ model: 'scripted', apiKey, configuration: { baseURL } });
const callOf = (code, id = 'c') => ({ type: 'tool_call', id, name: 'run_code', args: { code } });
const answer = (...decisions) => new Command({ resume: { decisions } });
const asked = ({ __interrupt__ = [] }) =>
  __interrupt__.flatMap(({ value }) => value.actionRequests.map(({ args }) => args.eur));
const APPROVE = { type: 'approve' };
const go = { messages: [{ role: 'user', content: 'Go' }] };

function shop() {
  const effects = [];
  const tools = [
    tool(({ text }) => effects.push(text), { name: 'log', schema: z.object({ text: z.string() }) }),
    tool(({ eur }) => effects.push(eur) && { paid: eur }, { name: 'pay', schema: z.object({ eur: z.number() }) }),
  ];
  const policy = ({ name }) => (name === 'pay' ? 'ask' : 'allow');
  return { effects, codeTool: () => createCodeTool({ ptcRuntime, tools, store, policy }) };
}

test('tools of every kind of schema become one typed code tool, and get the context of the run', async () => {
  const tools = [
    tool(({ a, b }) => ({ sum: a + b }), {
      name: 'add',
      description: 'Add.',
      schema: z.object({ a: z.number(), b: z.number().default(1) }),
    }),
    tool(({ text }) => text, {
      name: 'old',
      schema: z3.object({ text: z3.string().transform((text) => text.length) }),
    }),
    tool((_, { context }) => context.user, { name: 'who', schema: { type: 'object', properties: {} } }),
    tool((text) => text.toUpperCase(), { name: 'shout' }),
    tool(() => ['shown', 'hidden'], { name: 'split', schema: z.object({}), responseFormat: 'content_and_artifact' }),
  ];
  const server = await scriptedModel(
    'return [await tools.add(a=2), await tools.old(text="abcd"), await tools.who(), await tools.shout(input="a"), await tools.split()]',
    'await tools.add(a=str(1))',
  );
  const agent = createAgent({
    model: modelOf(server),
    tools: [await createCodeTool({ ptcRuntime, tools })],
    contextSchema: z.object({ user: z.string() }),
  });
  const { messages } = await agent.invoke(go, { context: { user: 'ada' } });
  expect(server.offered().description).toMatch(/def add\(.*a: float.*Add\./s);
  expect(server.results()).toEqual(['[{"sum":3},4,"ada","A","shown"]', expect.stringContaining('Invalid arguments')]);
  expect(messages.flatMap(({ status }) => status ?? [])).toEqual(['success', 'error']);
});

test('each pause is an interrupt, and an old answer never meets a new question', async () => {
  const { effects, codeTool } = shop();
  const [server, checkpointer] = [await scriptedModel(TWO_PAUSES), new MemorySaver()];
  // Each request makes its own agent and code tool, as another process would.
  const send = async (input) =>
    createAgent({ model: modelOf(server), tools: [await codeTool()], checkpointer }).invoke(input, {
      configurable: { thread_id: 'ann' },
    });
  expect([asked(await send(go)), effects]).toEqual([[1], ['start']]);
  expect((await send(answer())).__interrupt__[0].value.error).toContain('a list of 1');
  expect([asked(await send(answer(APPROVE))), effects]).toEqual([[2], ['start', 1]]);
  expect([asked(await send(answer({ type: 'reject', message: 'too dear' }))), effects]).toEqual([[], ['start', 1]]);
  expect(server.results()).toEqual([expect.stringMatching(/too dear.*pay\(\{"eur":1\}\)/s)]);
});

test('two programs in one node are asked about in turn, and gathered calls are one interrupt', async () => {
  const { effects, codeTool } = shop();
  const graph = new StateGraph(MessagesAnnotation)
    .addNode('tools', new ToolNode([await codeTool()]))
    .addEdge('__start__', 'tools')
    .compile({ checkpointer: new MemorySaver() });
  const send = async (input) => asked(await graph.invoke(input, { configurable: { thread_id: 'bo' } }));
  const slow = 'await asyncio.sleep(0.1)\nawait asyncio.gather(tools.pay(eur=1), tools.pay(eur=2))';
  const tool_calls = [callOf(slow, 'a'), callOf('await tools.pay(eur=3)', 'b')];
  expect(await send({ messages: [{ role: 'assistant', content: '', tool_calls }] })).toEqual([1, 2]);
  expect(await send(answer(APPROVE, { type: 'reject' }))).toEqual([3]);
  expect([await send(answer(APPROVE)), effects]).toEqual([[], [1, 3]]);
});

test('with no graph or no checkpointer, a pause is a denial that lists the effects', async () => {
  const { effects, codeTool } = shop();
  const server = await scriptedModel(TWO_PAUSES);
  await createAgent({ model: modelOf(server), tools: [await codeTool()] }).invoke(go);
  const { content } = await (await codeTool()).invoke(callOf(TWO_PAUSES));
  for (const text of [content, server.results()[0]]) expect(text).toMatch(/nobody can be asked.*log\(/s);
  expect(effects).toEqual(['start', 'start']);
});

test('an image passes from a tool to the program, and on to the model', async () => {
  const block = { type: 'image_url', image_url: { url: `data:image/png;base64,${SMALL_PNG}` } };
  const code = await createCodeTool({
    ptcRuntime,
    tools: [tool(() => [block], { name: 'shot', schema: z.object({}) })],
  });
  const { content } = await code.invoke(callOf('inspect(await tools.shot())'));
  expect(content).toEqual([{ type: 'image', mimeType: 'image/png', data: SMALL_PNG }]);
});

test("LangChain takes the prompt's own run_code schema, and cannot change the pinned one", async () => {
  const executor = new PtcExecutor({ ptcRuntime, tools: [] });
  const { name, parameters: schema } = executor.prompt().tools[0];
  expect(await tool(({ code }) => code, { name, schema }).invoke({ code: '1' })).toBe('1');
  schema.required.push('other');
  expect(executor.prompt().tools[0].parameters.required).toEqual(['code']);
});

test('a tool that joins the registry later is described to the model', async () => {
  const tools = new ToolRegistry();
  const code = await createCodeTool({ ptcRuntime, tools });
  tools.register(ownTool('latecomer', () => 1));
  const server = await scriptedModel();
  await createAgent({ model: modelOf(server), tools: [code] }).invoke(go);
  expect(server.offered().description).toContain('def latecomer(');
});
