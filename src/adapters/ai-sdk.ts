import { type Tool as AiTool, jsonSchema, type ToolSet } from 'ai';
import { type Content, textOf } from '../core/content.js';
import { FILES_DROPPED } from '../core/save-files.js';
import { programGuide } from '../core/sections.js';
import {
  type ModelTool,
  type PtcConfig,
  type PtcContext,
  PtcExecutor,
  type RunCodeArguments,
  type RunFile,
} from '../index.js';
import { type CallOptions, fromAiTool } from './ai-sdk-tools.js';

export interface CodeToolOptions extends Omit<PtcContext, 'tools'> {
  tools: ToolSet;
  /** The tools that only read, whose calls may overlap. Any other runs alone, in order. */
  concurrencySafe?: readonly string[];
  /** Gets the files that a program hands to the user. Without it, the model is told that they were dropped. */
  onFiles?(files: RunFile[], options: CallOptions): unknown;
}

/** Text, or text and images in order. */
export type CodeToolOutput = string | Content[];

/**
 * One AI SDK tool whose programs call the given ones. A call of a tool with `needsApproval` goes to
 * `approve`, and is denied if there is none. With retained state, make one for each conversation.
 */
export async function createCodeTool(
  { tools, concurrencySafe = [], onFiles, ...ctx }: CodeToolOptions,
  config?: PtcConfig,
): Promise<AiTool<RunCodeArguments, CodeToolOutput> & { executor: PtcExecutor }> {
  const unknown = concurrencySafe.find((name) => !Object.hasOwn(tools, name));
  if (unknown) throw new TypeError(`concurrencySafe names ${JSON.stringify(unknown)}, which is not among the tools.`);
  const converted = Object.entries(tools).map(async ([name, tool]) => ({
    ...(await fromAiTool(name, tool)),
    isConcurrencySafe: concurrencySafe.includes(name),
  }));
  const executor = new PtcExecutor({ ...ctx, tools: await Promise.all(converted) }, config);
  const prompt = executor.prompt();
  const { name, description, parameters } = prompt.tools[0] as ModelTool;

  async function execute(input: RunCodeArguments, options: CallOptions): Promise<CodeToolOutput> {
    const calls = [{ id: options.toolCallId, name, arguments: input }];
    const agent = ctx.ptcRuntime.retainsState ? undefined : {};
    const { results } = await executor.execute({ calls, agent, locals: options, signal: options.abortSignal });
    const content = results.flatMap((result) => result.content);
    const files = results[0]?.run?.files ?? [];
    if (files.length > 0 && onFiles) await onFiles(files, options);
    else if (files.length > 0) content.push({ type: 'text', text: FILES_DROPPED });
    if (results[0]?.isError) throw new Error(textOf(content).replace(/^Error: /, ''));
    return content.every((part) => part.type === 'text') ? textOf(content) : content;
  }

  return {
    executor,
    description: `${description}\n\n${programGuide(prompt)}`,
    inputSchema: jsonSchema<RunCodeArguments>(structuredClone(parameters)),
    execute,
    toModelOutput({ output }) {
      if (typeof output === 'string') return { type: 'text', value: output };
      const value = output.map((part) =>
        part.type === 'text' ? part : ({ type: 'image-data', data: part.data, mediaType: part.mimeType } as const),
      );
      return { type: 'content', value };
    },
  };
}
