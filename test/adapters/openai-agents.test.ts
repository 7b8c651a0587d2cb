import {
  Agent,
  OpenAIChatCompletionsModel,
  RunContext,
  Runner,
  RunState,
  setTracingDisabled,
  tool,
  webSearchTool,
} from '@openai/agents';
import OpenAI from 'openai';
import { afterAll, expect, test } from 'vitest';
import * as z from 'zod';
import { createCodeTool } from '../../src/adapters/openai-agents.js';
import { ToolRegistry } from '../../src/index.js';
import { openStore } from '../../src/store/index.js';
import { SMALL_PNG } from '../../src/testing/conformance/programs.js';
import { pythons, sharedRuntime } from '../support/backends.js';
import { tool as ownTool } from '../support/executor.js';
import { goOn, scriptedModel, TWO_PAUSES } from '../support/scripted-model.js';

setTracingDisabled(true);
const runner = new Runner({ tracingDisabled: true });
const { runtime: ptcRuntime } = await sharedRuntime(pythons[0]);
const store = await openStore(':memory:');
afterAll(() => store.close());

const simple = (name, execute, more) =>
  tool({ name, description: `The ${name} tool.`, parameters: z.object({}), execute, ...more });

function agentOf({ apiKey, baseURL }, code) {
  const model = new OpenAIChatCompletionsModel(new OpenAI({ apiKey, baseURL }), 'scripted');
  return new Agent({ name: 'clerk', model, tools: [code] });
}

async function conversation(id, ...steps) {
  const effects = [];
  const tools = [
    simple('log', ({ text }) => effects.push(text), { parameters: z.object({ text: z.string() }) }),
    simple('pay', ({ eur }) => effects.push(eur) && { paid: eur }, {
      parameters: z.object({ eur: z.number() }),
      needsApproval: true,
      isEnabled: ({ agent }) => agent.name === 'clerk',
    }),
  ];
  const server = await scriptedModel(...steps);

  // Each request makes its own agent and code tool, and the state crosses as text, as it would to another process.
  async function send(earlier, decide) {
    const code = await createCodeTool({ ptcRuntime, tools, store, agent: id });
    const agent = agentOf(server, code);
    const state = earlier && (await RunState.fromStringWithContext(agent, earlier.saved, new RunContext()));
    if (state) await decide(state, state.getInterruptions()[0], code);
    const result = await runner.run(agent, state ?? 'Go');
    const batches = await Promise.all(result.interruptions.map((each) => code.paused(each)));
    return {
      saved: result.state.toString(),
      asked: batches.flatMap(({ approvals }) => approvals.map((each) => each.arguments.eur)),
    };
  }
  return { effects, server, send };
}

test('function tools become one typed code tool, and keep their context, errors and guardrails', async () => {
  const refuse = {
    name: 'no',
    run: async ({ agent }) => ({ behavior: { type: 'rejectContent', message: `not for ${agent.name}` } }),
  };
  const parameters = z.object({ a: z.number(), b: z.number().nullable(), c: z.number().optional() });
  const tools = [
    simple('add', ({ a, b, c }) => ({ sum: a + (b ?? 1) + (c ?? 0) }), { parameters }),
    simple('who', (_, { context }) => context.user),
    simple('broken', () => Promise.reject(new Error('down'))),
    simple('off', () => 'ran', { isEnabled: false }),
    simple('guarded', () => 'ran', { inputGuardrails: [refuse] }),
    simple('secret', () => 'ran', { outputGuardrails: [refuse] }),
  ];
  const server = await scriptedModel(
    'return [await tools.add(a=2), await tools.who()]',
    'for name in ["broken", "off", "guarded", "secret"]:\n    try: await tools[name]()\n    except ToolCallError as error: print("!", error)',
  );
  await runner.run(agentOf(server, await createCodeTool({ ptcRuntime, tools })), 'Go', { context: { user: 'ada' } });
  expect(server.offered().description).toMatch(/def add\(.*a: float/s);
  expect(server.results()).toEqual([
    '[{"sum":3},"ada"]',
    expect.stringMatching(
      /^! An error.*\n! off is not enabled.*\n! guarded was refused.*not for clerk\n! secret ran, but .* withheld/,
    ),
  ]);
  await expect(createCodeTool({ ptcRuntime, tools: [webSearchTool()] })).rejects.toThrow(/cannot call web_search/);
});

test('needsApproval sees the arguments as the tool would get them', async () => {
  const parameters = z.object({ env: z.string().trim().toLowerCase() });
  const tools = [simple('wipe', ({ env }) => env, { parameters, needsApproval: (_, { env }) => env === 'prod' })];
  const server = await scriptedModel('await tools.wipe(env="TEST")', 'await tools.wipe(env=" PROD")');
  await runner.run(agentOf(server, await createCodeTool({ ptcRuntime, tools, approve: () => false })), 'Go');
  expect(server.results()).toEqual(['test', expect.stringMatching(/wipe.*denied/s)]);
});

test('a timeout and an interrupted sub-agent are failures, and no results', async () => {
  const asking = simple('run_code', () => 'ran', { parameters: z.object({ code: z.string() }), needsApproval: true });
  const tools = [
    simple('charge', () => new Promise(() => {}), { timeoutMs: 1 }),
    agentOf(await scriptedModel('1'), asking).asTool({ toolName: 'helper', toolDescription: 'Helps.' }),
  ];
  const server = await scriptedModel('await tools.charge()', 'await tools.helper(input="Pay")');
  await runner.run(agentOf(server, await createCodeTool({ ptcRuntime, tools })), 'Go');
  expect(server.results()).toEqual([
    expect.stringMatching(/Outcome unknown.*timed out/),
    expect.stringContaining('helper stopped with no answer'),
  ]);
});

test('with a store too, aborting the run stops its program', async () => {
  const [stop, sent] = [new AbortController(), []];
  const tools = [simple('send', () => sent.push(1) === 2 && stop.abort())];
  const server = await scriptedModel('for _ in range(10): await tools.send()');
  const agent = agentOf(server, await createCodeTool({ ptcRuntime, tools, store, agent: 'abe' }));
  await expect(runner.run(agent, 'Go', { signal: stop.signal })).rejects.toThrow(/abort/i);
  expect(sent).toHaveLength(2);
});

test.each([undefined, 'eve'])(
  'a repeated id and program runs again, and gets no earlier result: agent %s',
  async (agent) => {
    const tools = [simple('who', (_, { context }) => context)];
    async function ask(context) {
      const code = await createCodeTool({ ptcRuntime, tools, store, agent });
      const server = await scriptedModel('await tools.who()');
      await runner.run(agentOf(server, code), 'Go', { context });
      return server.results()[0];
    }
    expect([...(await Promise.all([ask('ada'), ask('bob')])), await ask('cy')]).toEqual(['ada', 'bob', 'cy']);
  },
);

test('a repeated id that pauses has a batch of its own, and an undecided call is not started again', async () => {
  const program = 'await tools.log(text="start")\nawait tools.pay(eur=1)';
  const [one, other] = [await conversation('fay', program), await conversation('fay', program, goOn)];
  const [first, second] = [await one.send(), await other.send()];
  await one.send(first, () => {});
  await other.send(second, (state, item) => state.approve(item));
  expect([one.effects, other.effects]).toEqual([['start'], ['start', 1]]);
});

test("after alwaysReject, a new call does not deny another's program of the same id", async () => {
  const program = 'await tools.pay(eur=1)';
  const [waiting, rejecting] = [
    await conversation('gus', '0', program),
    await conversation('gus', TWO_PAUSES, program),
  ];
  const first = await waiting.send();
  await rejecting.send(await rejecting.send(), (state, item) => state.reject(item, { alwaysReject: true }));
  await waiting.send(first, (state, item) => state.approve(item));
  expect([waiting.effects, rejecting.server.results().at(-1)]).toEqual([
    [1],
    expect.stringContaining('nothing was run'),
  ]);
});

test('each pause is an interruption, and an approval that is sent twice answers only its own', async () => {
  const { effects, server, send } = await conversation('ann', TWO_PAUSES, goOn, []);
  const approve = (state, item) => state.approve(item);
  const first = await send();
  expect([first.asked, effects]).toEqual([[1], ['start']]);
  const second = await send(first, approve);
  expect([second.asked, effects]).toEqual([[2], ['start', 1]]);
  await send(first, approve);
  expect(effects).toEqual(['start', 1]);
  expect((await send(second, approve)).asked).toEqual([]);
  expect([effects, server.results().at(-1)]).toEqual([['start', 1, 2], '{"paid":2}']);
});

test('alwaysApprove answers every later pause', async () => {
  const { effects, server, send } = await conversation('bo', TWO_PAUSES, 'return await tools.pay(eur=9)');
  await send(await send(), (state, item) => state.approve(item, { alwaysApprove: true }));
  expect([effects, server.results()]).toEqual([
    ['start', 1, 2, 9],
    ['{"paid":2}', '{"paid":9}'],
  ]);
});

test("a registry's tools serve too, and images and files come out", async () => {
  const files = [];
  const tools = new ToolRegistry([ownTool('png', () => Buffer.from(SMALL_PNG, 'base64'))]);
  const code = await createCodeTool({ ptcRuntime, tools, onFiles: (given) => files.push(...given) });
  const program = 'data = await tools.png()\ninspect(Image(data))\nattach(data, "a.png")';
  const output = await code.invoke(new RunContext(), JSON.stringify({ code: program }));
  expect(output).toContainEqual({ type: 'image', image: `data:image/png;base64,${SMALL_PNG}` });
  expect(files).toMatchObject([{ name: 'a.png' }]);
});

test('a rejection reaches the program, which goes on to its end', async () => {
  const program =
    'try: await tools.pay(eur=1)\nexcept ToolCallError as error: print(error, await tools.log(text="no"))';
  const { effects, server, send } = await conversation('cy', program, []);
  const first = await send();
  await send(first, (state, item) => state.reject(item, { message: 'too dear' }));
  expect([effects, server.results()]).toEqual([['no'], [expect.stringMatching(/too dear.* 1/)]]);
  await send(first, (state, item) => state.approve(item));
  expect(effects).toEqual(['no']);
});

test('after alwaysReject the model reads the effects so far, and no later program starts', async () => {
  const { effects, server, send } = await conversation('di', TWO_PAUSES, 'await tools.log(text="again")');
  await send(await send(), (state, item) => state.reject(item, { alwaysReject: true }));
  expect([effects, server.results()]).toEqual([
    ['start'],
    [expect.stringContaining('log({"text":"start"})'), 'The call was not approved, and nothing was run.'],
  ]);
});

test("another agent's tool of the same name stays rejected", async () => {
  const ran = [];
  await createCodeTool({ ptcRuntime, tools: [], store });
  const parameters = z.object({ code: z.string() });
  const agent = agentOf(
    await scriptedModel('1'),
    simple('run_code', () => ran.push(1), { parameters, needsApproval: true }),
  );
  const { state, interruptions } = await runner.run(agent, 'Go');
  state.reject(interruptions[0]);
  expect([(await runner.run(agent, state)).finalOutput, ran]).toEqual(['Done', []]);
});

test('a tool that joins the registry later is described to the model', async () => {
  const tools = new ToolRegistry();
  const code = await createCodeTool({ ptcRuntime, tools });
  tools.register(ownTool('latecomer', () => 1));
  const server = await scriptedModel();
  await runner.run(agentOf(server, code), 'Go');
  expect(server.offered().description).toContain('def latecomer(');
});
