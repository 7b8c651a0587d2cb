import { expect } from 'vitest';
import * as z from 'zod';
import { defineTool, PtcExecutor } from '../../src/index.js';

/** Runs one program through an executor with a few everyday tools. Gives the model's view, and the mail that was sent. */
export async function runAsModel(ptcRuntime, code, extra = {}) {
  const sent = [];
  const tools = [
    defineTool({
      name: 'search',
      description: 'Find notes.',
      isConcurrencySafe: true,
      parameters: z.strictObject({ query: z.string(), filter: z.object({ a: z.number() }).optional() }),
      output: z.object({ name: z.string() }),
      execute: ({ query }) => ({ name: query }),
    }),
    defineTool({
      name: 'send',
      description: 'Send mail.',
      hasEffects: true,
      parameters: z.object({ to: z.number() }),
      execute: ({ to }) => {
        if (to < 0) throw new Error('no such address');
        sent.push(to);
        return [{ id: to, title: 'secret' }];
      },
    }),
  ];
  const executor = new PtcExecutor({ ptcRuntime, tools });
  const calls = [{ id: 'c', name: 'run_code', arguments: { code, description: 'Test', ...extra } }];
  const [{ isError, content }] = (await executor.execute({ calls })).results;
  await executor.dispose();
  return { isError, text: content.map((part) => part.text).join('\n'), sent };
}

export async function expectToShow(runtime, code, text, sent = []) {
  expect(await runAsModel(runtime, code)).toEqual({
    isError: false,
    text: text instanceof RegExp ? expect.stringMatching(text) : text,
    sent,
  });
}

export async function expectToFail(runtime, code, pattern) {
  const { isError, text } = await runAsModel(runtime, code);
  expect(text).toMatch(pattern);
  expect(isError).toBe(true);
  expect(text).not.toMatch(/polyptc|node:internal|asyncio\//);
}
