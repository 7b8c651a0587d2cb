import { loopback } from './loopback.js';

/**
 * A Chat Completions server. Each step is a program for `run_code`, a list of them, or a function from the last
 * tool result to one. After the steps it answers with text.
 */
export async function scriptedModel(...steps) {
  const bodies = [];
  const results = () => bodies.at(-1).messages.flatMap(({ role, content }) => (role === 'tool' ? [content] : []));
  let made = 0;
  const { url } = await loopback(({ body }) => {
    bodies.push(JSON.parse(body));
    const step = steps.shift() ?? [];
    const calls = [typeof step === 'function' ? step(results().at(-1)) : step].flat().map((code) => ({
      id: `call_${made++}`,
      type: 'function',
      function: { name: 'run_code', arguments: JSON.stringify({ code }) },
    }));
    const message = { role: 'assistant', ...(calls.length > 0 ? { tool_calls: calls } : { content: 'Done' }) };
    const choices = [{ index: 0, message, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' }];
    const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
    return { id: `reply_${bodies.length}`, object: 'chat.completion', created: 0, model: 'scripted', choices, usage };
  });
  return { baseURL: url, apiKey: 'placeholder', results, offered: () => bodies[0].tools[0].function };
}

/** It has an effect before its first pause, and a second pause that depends on the first. */
export const TWO_PAUSES =
  'await tools.log(text="start")\nfirst = await tools.pay(eur=1)\nreturn await tools.pay(eur=first["paid"] + 1)';

/** What a model does when it is told that its program waits for another approval. */
export const goOn = (result) => result.split('\n').at(-1);
