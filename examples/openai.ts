// An agent loop on the OpenAI SDK's Responses API.
import type OpenAI from 'openai';
import type { Content, PtcExecutor } from 'polyptc';

function toPart(part: Content) {
  if (part.type === 'text') return { type: 'input_text', text: part.text } as const;
  return { type: 'input_image', image_url: `data:${part.mimeType};base64,${part.data}`, detail: 'auto' } as const;
}

export async function ask(client: OpenAI, model: string, executor: PtcExecutor, question: string): Promise<string> {
  const agent = {};
  const { system, tools } = executor.prompt(agent);
  let input: OpenAI.Responses.ResponseInput = [{ role: 'user', content: question }];
  let previous: string | undefined;
  for (;;) {
    const response = await client.responses.create({
      model,
      instructions: system,
      // Strict mode would make every optional parameter required.
      tools: tools.map((tool) => ({ type: 'function', strict: false, ...tool })),
      previous_response_id: previous,
      input,
    });
    const calls = response.output.flatMap((item) =>
      item.type === 'function_call' ? { id: item.call_id, name: item.name, arguments: item.arguments } : [],
    );
    if (calls.length === 0) return response.output_text;

    const { results, additionalContexts } = await executor.execute({ calls, agent });
    previous = response.id;
    input = [
      ...results.map(
        ({ callId, content }) =>
          ({ type: 'function_call_output', call_id: callId, output: content.map(toPart) }) as const,
      ),
      ...additionalContexts.map(({ content }) => ({ role: 'user', content: content.map(toPart) }) as const),
    ];
  }
}
