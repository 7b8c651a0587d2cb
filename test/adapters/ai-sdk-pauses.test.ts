import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateText, stepCountIs, tool } from 'ai';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import * as z from 'zod';
import { createCodeTool } from '../../src/adapters/ai-sdk.js';
import { PtcExecutor, ToolRegistry } from '../../src/index.js';
import { openStore } from '../../src/store/index.js';
import { pythons, sharedRuntime } from '../support/backends.js';
import { tool as ownTool } from '../support/executor.js';
import { goOn, scriptedModel, TWO_PAUSES } from '../support/scripted-model.js';

const { runtime: ptcRuntime } = await sharedRuntime(pythons[0]);
const store = await openStore(':memory:');
afterAll(() => store.close());

async function conversation(agent, ...steps) {
  const effects = [];
  const tools = {
    log: tool({ inputSchema: z.object({ text: z.string() }), execute: ({ text }) => effects.push(text) }),
    pay: tool({
      inputSchema: z.object({ eur: z.number() }),
      needsApproval: true,
      execute: ({ eur }) => effects.push(eur) && { paid: eur },
    }),
  };
  const server = await scriptedModel(...steps);
  const model = createOpenAICompatible({ name: 'scripted', ...server })('scripted');

  // Each request makes its own code tool, as another process would.
  async function send(messages, isPrepared) {
    const run_code = await createCodeTool({ ptcRuntime, tools, store, agent });
    const { content, response, responseMessages } = await generateText({
      model,
      messages,
      tools: { run_code },
      prepareStep: isPrepared ? run_code.prepareStep : undefined,
      stopWhen: stepCountIs(5),
    });
    const request = content.find(({ type }) => type === 'tool-approval-request');
    const answer = (approved, reason) => [
      ...messages,
      ...(responseMessages ?? response.messages),
      { role: 'tool', content: [{ type: 'tool-approval-response', approvalId: request.approvalId, approved, reason }] },
    ];
    return { run_code, answer, request, paused: request && (await run_code.paused(request.toolCall)) };
  }
  return { effects, server, send, start: (text) => send([{ role: 'user', content: text }]) };
}

test('each pause is a request for approval, and an approval that is sent twice answers only its own', async () => {
  const { effects, server, send, start } = await conversation(undefined, TWO_PAUSES, goOn, []);
  const first = await start('Pay twice');
  expect([effects, first.paused.approvals]).toMatchObject([['start'], [{ name: 'pay', arguments: { eur: 1 } }]]);
  const second = await send(first.answer(true));
  expect([effects, second.paused.approvals]).toMatchObject([['start', 1], [{ arguments: { eur: 2 } }]]);
  await send(first.answer(true));
  expect(effects).toEqual(['start', 1]);
  expect((await send(second.answer(true))).paused).toBeUndefined();
  expect([effects, server.results().at(-1)]).toEqual([['start', 1, 2], '{"paid":2}']);
});

test('a denial makes no call, and a decision given to the executor reaches the program', async () => {
  const { effects, server, send, start } = await conversation('ann', TWO_PAUSES);
  const { run_code, paused, answer } = await start('Pay');
  await send(answer(false));
  expect(server.offered().description).toContain('has still run up to the first tool call that needed approval');
  await run_code.executor.resume({
    ...paused,
    decisions: { [paused.approvals[0].id]: { approved: false, reason: 'too dear' } },
  });
  await send(answer(true));
  expect(effects).toEqual(['start']);
  expect(server.results().at(-1)).toMatch(/too dear.*log\(\{"text":"start"\}\)/s);
});

test('an approval whose batch is gone starts nothing again', async () => {
  const { effects, server, send, start } = await conversation('bo', TWO_PAUSES);
  const { run_code, answer } = await start('Pay');
  await run_code.executor.disposeAgent('bo');
  await send(answer(true));
  expect([effects, server.results().at(-1)]).toEqual([['start'], expect.stringContaining('Nothing more was run')]);
});

test('a program that needs no approval runs once, and so does its twin of the same id in another conversation', async () => {
  for (const text of ['One', 'Other']) {
    const { effects, server, start } = await conversation(undefined, 'return await tools.log(text="a")');
    expect([(await start(text)).paused, effects, server.results()]).toEqual([undefined, ['a'], ['1']]);
  }
});

test('conversations with no agent never share a result, though their prompts, ids and programs are equal', async () => {
  for (let count = 0; count < 3; count++) {
    const { effects, start } = await conversation(undefined, 'await tools.log(text="mine")');
    await start('Log it');
    expect(effects).toEqual(['mine']);
  }
});

test('with prepareStep, a denial ends the program, and the model reads the reason and the effects', async () => {
  const { effects, server, send, start } = await conversation(undefined, TWO_PAUSES, goOn, []);
  const { run_code, request, answer } = await send((await start('Pay, then stop')).answer(true));
  for (const _ of ['now', 'in a later turn']) {
    await send(answer(false, 'too dear'), true);
    expect([effects, await run_code.paused(request.toolCall)]).toEqual([['start', 1], undefined]);
    expect(server.results().at(-1)).toMatch(/too dear.*pay\(\{"eur":1\}\)/s);
  }
});

test('a denial is read from the store once, however many steps follow it', async () => {
  const { server, send, start } = await conversation('di', TWO_PAUSES, 'return 7', 'return 8', []);
  const { answer } = await start('Pay');
  const resume = vi.spyOn(PtcExecutor.prototype, 'resume');
  onTestFinished(() => resume.mockRestore());
  await send(answer(false, 'too dear'), true);
  expect(server.results()).toEqual([expect.stringMatching(/too dear.*log\(\{"text":"start"\}\)/s), '7', '8']);
  // One finds the batch, and one gives it the decision.
  expect(resume).toHaveBeenCalledTimes(2);
});

test('without prepareStep, the next call ends a denied program and reports it, once', async () => {
  const { effects, server, send, start } = await conversation('cy', TWO_PAUSES, 'return 7', 'return 8');
  const { run_code, answer } = await start('Pay');
  await send(answer(false, 'too dear'));
  expect([effects, await run_code.executor.paused('cy')]).toEqual([['start'], []]);
  expect(server.results().slice(1)).toEqual([expect.stringMatching(/too dear.*log\(\{"text":"start"\}\).*7$/s), '8']);
});

test('a tool that joins the registry later is described to the model', async () => {
  const tools = new ToolRegistry();
  const code = await createCodeTool({ ptcRuntime, tools });
  tools.register(ownTool('latecomer', () => 1));
  const server = await scriptedModel();
  const model = createOpenAICompatible({ name: 'scripted', ...server })('scripted');
  await generateText({ model, prompt: 'Go', tools: { run_code: code } });
  expect(server.offered().description).toContain('def latecomer(');
});
