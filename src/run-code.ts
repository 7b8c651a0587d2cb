import { ToolImage } from './core/binding-values.js';
import { type Content, textOf } from './core/content.js';
import { FILES_DROPPED } from './core/save-files.js';
import { currentCall } from './executor/calls/call.js';
import { CallFailure } from './executor/calls/outcome.js';
import { clipContent } from './executor/clip.js';
import { type PtcConfig, resolveConfig } from './executor/config.js';
import type { PtcContext } from './executor/context.js';
import { PtcExecutor } from './executor/executor.js';
import type { CallResult } from './executor/results.js';
import { Run } from './executor/run.js';
import { markAsProgram, Toolbox } from './executor/toolbox.js';
import { sdkSection } from './prompt/assemble.js';
import { environmentSection } from './prompt/environment.js';
import type { RunCodeArguments } from './prompt/run-code-schema.js';
import { checkTool, type Tool, type ToolContext } from './tools/define.js';

export interface RunCodeToolOptions extends PtcContext {
  /** The tool's name. */
  name: string;
  /** The runtime's rules of syntax and state are added to it. */
  description: string;
}

/** Text, or text and images in order. */
export type ProgramOutput = string | (string | ToolImage)[];

export interface RunCodeTool extends Tool<RunCodeArguments, ProgramOutput>, AsyncDisposable {
  /** Instructions and declarations for the private tools, to put wherever the model will read them. */
  sdk(): string;
  /** Cancels its programs, waits for their calls and releases their environments. */
  dispose(): Promise<void>;
}

/**
 * An ordinary tool whose programs reach only the given tools. Inside an executor, their calls also
 * pass that executor's hooks and appear in its events.
 */
export function createRunCodeTool(options: RunCodeToolOptions, config: PtcConfig = {}): RunCodeTool {
  const { name, description, ...ctx } = options;
  const toolbox = new Toolbox(name, ctx, resolveConfig(config));
  let ownExecutor: PtcExecutor | undefined;
  let disposed = false;

  async function execute(args: RunCodeArguments, context: ToolContext): Promise<ProgramOutput> {
    if (disposed) throw new Error(`${name} is disposed.`);
    const call = currentCall(context);
    const running = call ? new Run(toolbox, call, args, context).execute() : executeAlone(args, context);
    const content = clipContent(await running, toolbox.config.maxResultChars);
    return content.every((part) => part.type === 'text')
      ? textOf(content)
      : content.map((part) => (part.type === 'text' ? part.text : new ToolImage(part)));
  }

  /** Called from outside any executor, the tool runs in one of its own. */
  async function executeAlone(args: RunCodeArguments, context: ToolContext): Promise<Content[]> {
    ownExecutor ??= new PtcExecutor({ ptcRuntime: ctx.ptcRuntime, tools: [tool] }, config);
    const { callId: id, agent, locals, signal } = context;
    const batch = await ownExecutor.execute({ calls: [{ id, name, arguments: args }], agent, locals, signal });
    for (const { content } of batch.additionalContexts) context.deferContext(content);
    if (batch.concluded) context.concludeTurn();
    const { error, content, run } = batch.results[0] as CallResult;
    if (run?.files.length) content.push({ type: 'text', text: FILES_DROPPED });
    if (error) throw new CallFailure(error.code, [error.message, ...(run?.notes ?? [])].join('\n'), content);
    return content;
  }

  async function dispose(): Promise<void> {
    disposed = true;
    await Promise.all(Array.from(toolbox.users, (agent) => agent.leave(toolbox)));
  }

  const tool: RunCodeTool = {
    name,
    description: `${description}\n\n${toolbox.renderer.runCode.description} ${toolbox.facts.executionInstructions}`,
    parameters: toolbox.parameters,
    direct: true,
    execute: markAsProgram(execute),
    renderContent: (output) =>
      [output].flat().map((part): Content => (typeof part === 'string' ? { type: 'text', text: part } : part)),
    sdk() {
      const sdk = toolbox.currentSdk(undefined);
      return [sdkSection(sdk, toolbox.config), environmentSection(toolbox.facts.environment, sdk)]
        .join('\n\n')
        .trimEnd();
    },
    dispose,
    [Symbol.asyncDispose]: dispose,
  };
  checkTool(tool);
  return tool;
}
