import { asSchema, type FlexibleSchema, type ToolResultPart, type ToolSet } from 'ai';
import { ToolImage } from '../core/binding-values.js';
import { messageOf } from '../core/errors.js';
import { mapLeaves } from '../core/json/value.js';
import { isStandardSchema } from '../core/standard-schema.js';
import type { Schema, Tool, ToolContext } from '../index.js';

export type CallOptions = Parameters<NonNullable<ToolSet[string]['execute']>>[1];

/** The tool's `locals` are what the AI SDK passed to the call that holds the program. */
export async function fromAiTool(name: string, tool: ToolSet[string]): Promise<Tool> {
  const { description, inputSchema, outputSchema, needsApproval, toModelOutput } = tool;
  if (tool.execute === undefined || tool.type === 'provider') {
    throw new TypeError(
      `A program cannot call ${name}, which the client or the provider runs. Pass it to the model directly.`,
    );
  }
  const options = ({ callId, signal, locals }: ToolContext): CallOptions => ({
    ...locals,
    toolCallId: callId,
    abortSignal: signal,
  });
  return {
    name,
    description: typeof description === 'string' ? description : '',
    parameters: await checking(inputSchema),
    output: outputSchema && !toModelOutput ? await unchecked(outputSchema) : undefined,
    needsApproval:
      typeof needsApproval === 'function'
        ? (args, context) => needsApproval(args as never, options(context))
        : needsApproval,
    async execute(frozen, context) {
      const input = mapLeaves(frozen, (leaf) => leaf) as never;
      let output = await tool.execute?.(input, options(context));
      if (Symbol.asyncIterator in Object(output)) for await (const latest of output) output = latest;
      // A program can print all that it gets, so it gets no more than the model may see.
      if (toModelOutput) output = shownValue(await toModelOutput({ toolCallId: context.callId, input, output }));
      // Such tools count on JSON.stringify for their dates.
      return mapLeaves(output, (leaf) => (leaf as { toJSON?(): unknown } | null)?.toJSON?.() ?? leaf);
    },
  };
}

function shownValue(shown: ToolResultPart['output']): unknown {
  if (shown.type === 'text' || shown.type === 'json') return shown.value;
  if (shown.type !== 'content') throw new Error(messageOf('value' in shown ? shown.value : (shown.reason ?? 'denied')));
  const parts = shown.value.map((part) => {
    if (part.type === 'text') return part.text;
    const { mediaType: mimeType, data } = part as { mediaType?: string; data?: string | { data?: string } };
    const base64 = typeof data === 'string' ? data : data?.data;
    return mimeType?.startsWith('image/') && base64 ? new ToolImage({ mimeType, data: base64 }) : part;
  });
  return parts.length === 1 ? parts[0] : parts;
}

/** The AI SDK does not hold a tool to its output schema, so neither does this. */
async function unchecked(given: FlexibleSchema): Promise<Schema> {
  const validate = (value: unknown): unknown => ({ value });
  if (isStandardSchema(given) && given['~standard'].jsonSchema)
    return { '~standard': { ...given['~standard'], validate } };
  return standard(await asSchema(given).jsonSchema, validate);
}

async function checking(given: FlexibleSchema): Promise<Schema> {
  if (isStandardSchema(given) && given['~standard'].jsonSchema) return given;
  const { jsonSchema, validate } = asSchema(given);
  const json = (await jsonSchema) as Record<string, unknown>;
  if (validate === undefined) return json;
  return standard(json, async (value) => {
    const result = await validate(value);
    return result.success ? { value: result.value } : { issues: [{ message: messageOf(result.error) }] };
  });
}

function standard(json: object, validate: (value: unknown) => unknown): Schema {
  return { '~standard': { version: 1, vendor: 'ai', validate, jsonSchema: { input: () => json, output: () => json } } };
}
