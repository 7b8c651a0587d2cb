// An agent loop on the Anthropic SDK.
import type Anthropic from '@anthropic-ai/sdk';
import type { Content, PtcExecutor } from 'polyptc';

function toBlock(part: Content): Anthropic.TextBlockParam | Anthropic.ImageBlockParam {
  if (part.type === 'text') return part;
  const mediaType = part.mimeType as Anthropic.Base64ImageSource['media_type'];
  return { type: 'image', source: { type: 'base64', media_type: mediaType, data: part.data } };
}

export async function ask(client: Anthropic, model: string, executor: PtcExecutor, question: string): Promise<string> {
  const agent = {};
  const { system, tools } = executor.prompt(agent);
  const messages: Anthropic.MessageParam[] = [{ role: 'user', content: question }];
  for (;;) {
    const { content } = await client.messages.create({
      model,
      max_tokens: 8192,
      system: [{ type: 'text', text: system, cache_control: { type: 'ephemeral' } }],
      tools: tools.map(({ name, description, parameters }) => ({ name, description, input_schema: parameters })),
      messages,
    });
    const calls = content.flatMap((block) =>
      block.type === 'tool_use' ? { id: block.id, name: block.name, arguments: block.input } : [],
    );
    if (calls.length === 0) return content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('');

    const { results, additionalContexts } = await executor.execute({ calls, agent });
    const answers = results.map(
      ({ callId, isError, content }): Anthropic.ToolResultBlockParam => ({
        type: 'tool_result',
        tool_use_id: callId,
        is_error: isError,
        content: content.map(toBlock),
      }),
    );
    const notices = additionalContexts.flatMap((context) => context.content.map(toBlock));
    messages.push({ role: 'assistant', content }, { role: 'user', content: [...answers, ...notices] });
  }
}
