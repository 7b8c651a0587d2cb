import { asSchema, type FlexibleSchema, type ToolResultPart, type ToolSet } from 'ai';
import { ToolImage } from '../core/binding-values.js';
import { messageOf } from '../core/errors.js';
import { isRecord } from '../core/json/value.js';
import { isStandardSchema } from '../core/standard-schema.js';
import type { Schema, Tool, ToolContext } from '../index.js';

export type CallOptions = Parameters<NonNullable<ToolSet[string]['execute']>>[1];

/** The part of a call's options that AI SDK 7 gives to each tool apart. */
export interface ContextOptions {
  context?: unknown;
}

export function fromAiTools(tools: ToolSet): Promise<Tool[]> {
  return Promise.all(Object.keys(tools).map((name) => fromAiTool(tools, name)));
}

export function describeAiTool(tools: ToolSet, name: string, options: ContextOptions): string {
  const description = tools[name]?.description as string | ((options: ContextOptions) => string) | undefined;
  if (typeof description !== 'function') return description ?? '';
  try {
    return description({ ...options, context: contextOf(tools, name, options.context) });
  } catch (error) {
    // It may need a context, and there is none before the first request.
    if (options.context === undefined) return '';
    throw error;
  }
}

/** The code tool's context holds one for each tool, by name, as `toolsContext` does. Any other is for all of them. */
function contextOf(tools: ToolSet, name: string, context: unknown): unknown {
  if (!isRecord(context) || !Object.keys(context).some((key) => Object.hasOwn(tools, key))) return context;
  return Object.hasOwn(context, name) ? context[name] : undefined;
}

/** The tool's `locals` are what the AI SDK passed to the call that holds the program. */
async function fromAiTool(tools: ToolSet, name: string): Promise<Tool> {
  const tool = tools[name] as ToolSet[string] & { contextSchema?: FlexibleSchema };
  const { inputSchema, outputSchema, contextSchema, needsApproval, toModelOutput } = tool;
  if (tool.execute === undefined || tool.type === 'provider') {
    throw new TypeError(
      `A program cannot call ${name}, which the client or the provider runs. Pass it to the model directly.`,
    );
  }

  async function options({ callId, signal, locals }: ToolContext): Promise<CallOptions & ContextOptions> {
    const value = contextOf(tools, name, locals.context);
    const checked = (contextSchema && (await asSchema(contextSchema).validate?.(value))) || { success: true, value };
    // The validator's own message would quote the context, which may hold a key.
    if (!checked.success)
      throw new Error(`The host gave ${name} no valid context. It goes in toolsContext.run_code.${name}.`);
    return { ...locals, context: checked.value, toolCallId: callId, abortSignal: signal };
  }

  return {
    name,
    description: describeAiTool(tools, name, {}),
    parameters: await checking(inputSchema),
    output: outputSchema && !toModelOutput ? await declared(outputSchema) : undefined,
    // The AI SDK does not hold a tool to its output schema, so neither does this.
    enforcesOutput: false,
    needsApproval:
      typeof needsApproval === 'function'
        ? async (args, context) => needsApproval(args as never, await options(context))
        : needsApproval,
    async execute(input, context) {
      let output = await tool.execute?.(input as never, await options(context));
      if (Symbol.asyncIterator in Object(output)) for await (const latest of output) output = latest;
      // A program can print all that it gets, so it gets no more than the model may see.
      if (!toModelOutput) return output;
      return shownValue(await toModelOutput({ toolCallId: context.callId, input: input as never, output }));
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

/** zod 3 is a Standard Schema that yields no JSON Schema, and polyptc reads it by itself. */
function isReadAsItIs(given: unknown): given is Schema {
  return isStandardSchema(given) && (given['~standard'].jsonSchema !== undefined || '_parse' in given);
}

async function declared(given: FlexibleSchema): Promise<Schema> {
  return isReadAsItIs(given) ? given : ((await asSchema(given).jsonSchema) as Schema);
}

async function checking(given: FlexibleSchema): Promise<Schema> {
  if (isReadAsItIs(given)) return given;
  const { jsonSchema, validate: parse } = asSchema(given);
  const json = (await jsonSchema) as Record<string, unknown>;
  if (parse === undefined) return json;
  async function validate(value: unknown): Promise<unknown> {
    const result = await parse?.(value);
    return result?.success ? { value: result.value } : { issues: [{ message: messageOf(result?.error) }] };
  }
  return { '~standard': { version: 1, vendor: 'ai', validate, jsonSchema: { input: () => json, output: () => json } } };
}
