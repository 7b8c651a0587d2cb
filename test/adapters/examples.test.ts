import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { expect, onTestFinished, test } from 'vitest';
import { ask as askAnthropic } from '../../examples/anthropic.js';
import { ask as askOpenAi } from '../../examples/openai.js';
import { pythons, sharedRuntime } from '../support/backends.js';
import { harness, tool } from '../support/executor.js';

const { runtime } = await sharedRuntime(pythons[0]);
const input = { code: 'print(await tools.add(a=1, b=2))', description: 'Add' };
const executor = () => harness(runtime, [tool('add', ({ a, b }) => a + b)], { approve: () => false }).executor;

/** A loopback API that gives these replies in turn, and keeps the requests. */
async function api(...replies) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push(await json(request));
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(replies.shift()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { requests, options: { baseURL: `http://127.0.0.1:${server.address().port}`, apiKey: 'none' } };
}

/** Both APIs want a plain name, and an object with no combinator or reference at its top. */
function expectPortable(name, schema) {
  expect(name).toMatch(/^[\w-]{1,64}$/);
  expect(Object.keys(schema)).toEqual(['type', 'properties', 'required', 'additionalProperties']);
  for (const { type } of Object.values(schema.properties)) expect(['string', 'number']).toContain(type);
}

test('the Anthropic example answers through a program, with an unchanged prefix', async () => {
  const { requests, options } = await api(
    { content: [{ type: 'tool_use', id: 't1', name: 'run_code', input }] },
    { content: [{ type: 'text', text: 'Three' }] },
  );
  expect(await askAnthropic(new Anthropic(options), 'model', executor(), 'Sum?')).toBe('Three');
  const [first, second] = requests;
  expect(second.messages.at(-1).content).toEqual([
    { type: 'tool_result', tool_use_id: 't1', is_error: false, content: [{ type: 'text', text: '3' }] },
  ]);
  expect([second.system, second.tools]).toEqual([first.system, first.tools]);
  expectPortable(first.tools[0].name, first.tools[0].input_schema);
});

test('the OpenAI example answers through a program', async () => {
  const { requests, options } = await api(
    {
      id: 'r1',
      object: 'response',
      output: [{ type: 'function_call', call_id: 'c1', name: 'run_code', arguments: JSON.stringify(input) }],
    },
    { id: 'r2', object: 'response', output: [{ type: 'message', content: [{ type: 'output_text', text: 'Three' }] }] },
  );
  expect(await askOpenAi(new OpenAI(options), 'model', executor(), 'Sum?')).toBe('Three');
  expect(requests[1]).toMatchObject({
    previous_response_id: 'r1',
    input: [{ type: 'function_call_output', call_id: 'c1', output: [{ type: 'input_text', text: '3' }] }],
  });
  expectPortable(requests[0].tools[0].name, requests[0].tools[0].parameters);
});
