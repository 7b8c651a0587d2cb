import { ToolImage } from './core/binding-values.js';
import type { Content } from './core/content.js';
import { type Host, insideOf } from './executor/calls/group.js';
import { textOf } from './executor/calls/outcome.js';
import { type PtcConfig, resolveConfig } from './executor/config.js';
import { DispatchLog } from './executor/events.js';
import { clipContent } from './executor/report.js';
import { AgentPrograms, ProgramRunner, type PtcContext } from './executor/toolbox.js';
import { sdkSection } from './prompt/assemble.js';
import { type RunCodeArguments, runCodeSchema } from './prompt/run-code-schema.js';
import { checkTool, type Tool, type ToolContext } from './tools/define.js';

export interface RunCodeToolOptions extends PtcContext {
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
export function createRunCodeTool(options: RunCodeToolOptions, given: PtcConfig = {}): RunCodeTool {
  const config = resolveConfig(given);
  const { name, description, ...ctx } = options;
  const runner = new ProgramRunner(name, ctx, config);
  const { ptcRuntime: runtime } = options;
  const agents = new Map<object | undefined, { programs: AgentPrograms; end(): Promise<void> }>();
  let disposed = false;

  function enrol(agent: object | undefined) {
    // An owner of its own: the agent's other programs may be the ones that call this tool.
    const programs = new AgentPrograms({});
    async function end(): Promise<void> {
      agents.delete(agent);
      await programs.stop(undefined);
      if (runtime.retainsState) await runtime.release(programs.owner);
    }
    agents.set(agent, { programs, end });
    return { programs, end };
  }

  async function execute(args: RunCodeArguments, context: ToolContext): Promise<ProgramOutput> {
    if (disposed) throw new Error(`${name} is disposed.`);
    const outer = insideOf(context)?.host;
    const host: Host = { log: new DispatchLog(), onDispose() {}, ...outer, hooks: [options, ...(outer?.hooks ?? [])] };
    const { programs, end } = agents.get(context.agent) ?? enrol(context.agent);
    if (runtime.retainsState) host.onDispose(end);
    try {
      const content = clipContent(await runner.run(programs, args, context, host), config.maxResultChars);
      return content.every((part) => part.type === 'text')
        ? textOf(content)
        : content.map((part) => (part.type === 'text' ? part.text : new ToolImage(part)));
    } finally {
      if (!runtime.retainsState && programs.active.size === 0) agents.delete(context.agent);
    }
  }

  async function dispose(): Promise<void> {
    disposed = true;
    await Promise.all([...agents.values()].map(({ end }) => end()));
  }

  const { executionInstructions, timeout } = runtime;
  const tool: RunCodeTool = {
    name,
    description: `${description}\n\n${runner.renderer.runCode.description} ${executionInstructions}`,
    parameters: runCodeSchema(runner.renderer, { executionInstructions, timeout, canEscalate: runner.canEscalate }),
    direct: true,
    execute,
    renderContent: (output) =>
      [output].flat().map((part): Content => (typeof part === 'string' ? { type: 'text', text: part } : part)),
    sdk: () => sdkSection(runner.sdkFor(undefined), config),
    dispose,
    [Symbol.asyncDispose]: dispose,
  };
  checkTool(tool);
  return tool;
}
