// Has a model behind an OpenAI-compatible endpoint solve the tasks, each in a conversation of its own.
import OpenAI from 'openai';
import { connect } from './connect.js';
import { judge, log, questionOf } from './runs.js';

const MAX_TURNS = 12;

export async function solve(run, ids, { endpoint, model }) {
  const client = new OpenAI({ baseURL: endpoint, apiKey: process.env.OPENAI_API_KEY ?? 'none' });
  const { system, tools, call, close } = await connect(run);

  async function converse(task) {
    const messages = [
      { role: 'system', content: system },
      { role: 'user', content: questionOf(run, task) },
    ];
    for (let turn = 0; turn < MAX_TURNS; turn++) {
      const request = { model, messages, tools: tools.map((tool) => ({ type: 'function', function: tool })) };
      const [{ message }] = (await client.chat.completions.create(request)).choices;
      if (!message.tool_calls?.length) return message.content ?? '';
      messages.push(message);
      for (const { id, function: asked } of message.tool_calls) {
        const { text, isError } = await Promise.resolve()
          .then(() => call(asked.name, JSON.parse(asked.arguments)))
          .catch((error) => ({ text: error.message, isError: true }));
        log(run, { task, arguments: asked.arguments, result: text, isError });
        messages.push({ role: 'tool', tool_call_id: id, content: text });
      }
    }
    return '';
  }

  try {
    for (const task of ids) await judge(run, task, await converse(task));
  } finally {
    await close();
  }
}
