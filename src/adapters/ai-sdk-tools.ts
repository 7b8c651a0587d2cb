import { asSchema, type FlexibleSchema, type ToolSet } from 'ai';
import { mapLeaves } from '../json/value.js';
import { isStandardSchema, type Schema, type Tool, type ToolContext } from '../tools/define.js';
import { messageOf } from '../util/errors.js';

export type CallOptions = Parameters<NonNullable<ToolSet[string]['execute']>>[1];

/** `optionsOf` gives what the AI SDK passed to the call of the program that a nested call is part of. */
export async function fromAiTool(
  name: string,
  tool: ToolSet[string],
  optionsOf: (callId: string) => CallOptions,
): Promise<Tool> {
  const { description, inputSchema, outputSchema, needsApproval } = tool;
  if (tool.execute === undefined || tool.type === 'provider') {
    throw new TypeError(
      `A program cannot call ${name}, which the client or the provider runs. Pass it to the model directly.`,
    );
  }
  const options = ({ callId, signal }: ToolContext): CallOptions => ({
    ...optionsOf(callId),
    toolCallId: callId,
    abortSignal: signal,
  });
  return {
    name,
    description: typeof description === 'string' ? description : '',
    parameters: await checking(inputSchema),
    // The AI SDK does not hold a tool to its output schema, so neither does this.
    output: outputSchema && standard(await asSchema(outputSchema).jsonSchema, (value) => ({ value })),
    needsApproval:
      typeof needsApproval === 'function'
        ? (args, context) => needsApproval(args as never, options(context))
        : needsApproval
          ? () => true
          : undefined,
    async execute(args, context) {
      let result = await tool.execute?.(args as never, options(context));
      if (Symbol.asyncIterator in Object(result)) for await (const latest of result) result = latest;
      // Such tools count on JSON.stringify for their dates.
      return mapLeaves(result, (leaf) => (leaf as { toJSON?(): unknown } | null)?.toJSON?.() ?? leaf);
    },
  };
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
