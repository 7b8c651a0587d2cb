import { ToolMessage } from '@langchain/core/messages';
import {
  type DynamicStructuredTool,
  type StructuredToolInterface,
  type ToolRunnableConfig,
  tool,
} from '@langchain/core/tools';
import { textOf } from '../core/content.js';
import { type PtcConfig, type PtcExecutor, type RunCodeArguments, ToolRegistry } from '../index.js';
import { CodeTool, keepDescribing, type SharedOptions } from './code-tool.js';
import { fromLangChainTool } from './langchain-tools.js';

export type CodeToolOptions = SharedOptions<readonly StructuredToolInterface[], ToolRunnableConfig>;

export type LangChainCodeTool = DynamicStructuredTool & { executor: PtcExecutor };

/**
 * One LangChain tool whose programs call the given ones. With a `store`, a pause is a LangGraph interrupt.
 * The agent is the config's `thread_id`, unless `agent` gives another.
 */
export async function createCodeTool(options: CodeToolOptions, config?: PtcConfig): Promise<LangChainCodeTool> {
  const tools = options.tools instanceof ToolRegistry ? options.tools : options.tools.map(fromLangChainTool);
  const { agent = ({ configurable }: ToolRunnableConfig) => configurable?.thread_id?.toString() } = options;
  const code = new CodeTool({ ...options, tools, agent }, config);
  const { name, parameters: schema, executor } = code;
  // Only a pause needs LangGraph.
  const pausing = code.store && (await import('./langchain-pauses.js'));

  async function execute(input: unknown, locals: ToolRunnableConfig): Promise<unknown> {
    const id = locals.toolCall?.id;
    const call = { id: id ?? crypto.randomUUID(), input: input as RunCodeArguments, locals, signal: locals.signal };
    const batch = await (pausing ? pausing.runWithInterrupts(code, call) : code.start(call));
    const { isError, content: parts } = await code.reply(batch, locals);
    const content = parts.every((part) => part.type === 'text') ? textOf(parts) : parts.map((part) => ({ ...part }));
    return id ? new ToolMessage({ name, content, tool_call_id: id, status: isError ? 'error' : 'success' }) : content;
  }

  const made = tool(execute, { name, schema }) as DynamicStructuredTool;
  return keepDescribing(Object.assign(made, { executor }), () => code.description);
}
