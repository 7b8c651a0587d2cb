import { randomUUID } from 'node:crypto';
import { type Agent, type RunContext, type RunToolApprovalItem, tool } from '@openai/agents';
import { type Content, textOf } from '../core/content.js';
import { messageOf } from '../core/errors.js';
import { type PausedBatch, type PtcConfig, type PtcExecutor, type RunCodeArguments, ToolRegistry } from '../index.js';
import { ApprovalGate } from './approval-gate.js';
import { CodeTool, type FrameworkCall, keepDescribing, type SharedOptions } from './code-tool.js';
import { hearRejections, wasRejected } from './openai-agents-rejections.js';
import { currentRun, followRuns } from './openai-agents-runs.js';
import { type AgentsTool, callers, fromAgentsTool } from './openai-agents-tools.js';

export type CodeToolOptions = SharedOptions<readonly AgentsTool[], RunContext>;

export type AgentsCodeTool = AgentsTool & {
  executor: PtcExecutor;
  /** The paused batch behind an interruption, with the calls that it waits to make. */
  paused(interruption: RunToolApprovalItem, agent?: string): Promise<PausedBatch | undefined>;
};

const NOT_APPROVED = 'The call was not approved, and nothing was run.';

/** One tool for OpenAI's Agents SDK, whose programs call the given ones. With a `store`, a pause is an interruption. */
export async function createCodeTool(options: CodeToolOptions, config?: PtcConfig): Promise<AgentsCodeTool> {
  const tools = options.tools instanceof ToolRegistry ? options.tools : options.tools.map(fromAgentsTool);
  const code = new CodeTool({ ...options, tools }, config);
  const gate = new ApprovalGate(code);
  const { name, executor } = code;
  const fixedAgent = typeof options.agent === 'string' ? options.agent : undefined;
  const callOf = (input: unknown, locals: RunContext, id: string = randomUUID()): FrameworkCall<RunContext> => ({
    id,
    input: input as RunCodeArguments,
    locals,
    signal: currentRun()?.signal,
  });

  const made: AgentsTool = tool({
    name,
    description: code.description,
    parameters: code.parameters as never,
    // `run_code` has optional parameters.
    strict: false,
    isEnabled: ({ runContext, agent }) => Boolean(callers.set(runContext, agent as Agent)),
    needsApproval: code.store
      ? (context, input, id) => gate.needsApproval(callOf(input, context, id), runIfNew(id))
      : false,
    errorFunction: (_, error) => `Error: ${messageOf(error)}`,
    async execute(input, context, details) {
      const call = { ...callOf(input, context as RunContext, details?.toolCall?.callId), signal: details?.signal };
      const run = runIfNew(call.id);
      currentRun()?.savedCalls.delete(call.id);
      const answerTo = (callId: string) => context?.isToolApproved({ toolName: name, callId });
      if (code.store && (wasRejected(call.locals, call.id) || answerTo(call.id) === false)) {
        const reason = call.locals.getRejectionMessage(name, call.id);
        const denied = await gate.deny(call, reason, run !== undefined);
        return denied ? toOutput(denied.content) : (reason ?? NOT_APPROVED);
      }
      const approves = (callId: string): boolean => answerTo(callId) === true;
      // Only `alwaysApprove` covers a call that was never made.
      const reply = approves(randomUUID())
        ? gate.executeAlwaysApproved(call, run)
        : gate.execute(call, approves(call.id), run);
      return toOutput((await reply).content);
    },
  });
  if (code.store) {
    hearRejections(made);
    followRuns();
  }

  function paused({ rawItem }: RunToolApprovalItem, agent = fixedAgent): Promise<PausedBatch | undefined> {
    if (rawItem.type !== 'function_call' || rawItem.name !== name) return Promise.resolve(undefined);
    return gate.paused(rawItem.callId, JSON.parse(rawItem.arguments).code, agent);
  }

  return keepDescribing(Object.assign(made, { executor, paused }), () => code.description);
}

/** The run that a call belongs to, if its model has just made that call. */
function runIfNew(callId = ''): object | undefined {
  const run = currentRun();
  return run?.savedCalls.has(callId) ? undefined : run;
}

function toOutput(content: Content[]): unknown {
  if (content.every((part) => part.type === 'text')) return textOf(content);
  return content.map((part) =>
    part.type === 'text' ? part : { type: 'image', image: `data:${part.mimeType};base64,${part.data}` },
  );
}
