import {
  type Agent,
  type FunctionTool,
  invokeFunctionTool,
  type RunContext,
  type ToolGuardrailFunctionOutput,
  ToolTimeoutError,
} from '@openai/agents';
import { prepareFunctionToolInput } from '@openai/agents-core/utils/internal';
import { encodeJson } from '../core/json/codec.js';
import { isRecord } from '../core/json/value.js';
import { OutcomeUnknownError, type Tool } from '../index.js';
import { fromBlocks } from './tool-values.js';

// biome-ignore lint/suspicious/noExplicitAny: the SDK's own type for a list of tools has these
export type AgentsTool = FunctionTool<any, any, any>;

/** The agent that each run last offered the code tool to. The SDK does not pass it to `execute`. */
export const callers = new WeakMap<RunContext, Agent>();

/** What a tool with no `errorFunction` returns when it throws. */
const DEFAULT_ERROR = /^An error occurred while running the tool\. Please try again\./;

/** The tool's `locals` are the run's context. */
export function fromAgentsTool(tool: AgentsTool): Tool {
  const { name, description, parameters, strict } = tool;
  if (tool.type !== 'function')
    throw new TypeError(`A program cannot call ${name}, which is no function tool. Pass it to the model directly.`);
  // Strict mode writes an optional field as a required one that may be null.
  const nullable = strict
    ? Object.keys(parameters.properties).filter((key) => allowsNull(parameters.properties[key]))
    : [];
  const filled = (args: object): object => ({ ...Object.fromEntries(nullable.map((key) => [key, null])), ...args });
  const required = parameters.required?.filter((key) => !nullable.includes(String(key)));

  return {
    name,
    description,
    parameters: { ...parameters, ...(required && { required }) },
    output: tool.outputSchema && { ...tool.outputSchema },
    enforcesOutput: false,
    needsApproval(args, { locals, callId }) {
      // The rule must see what the tool will get, once its schema has trimmed or converted it.
      const parsed = prepareFunctionToolInput(tool, encodeJson(filled(args)))?.result;
      return tool.needsApproval(locals, parsed?.success ? parsed.value : filled(args), callId);
    },
    async execute(args, { callId, signal, locals: context }) {
      const agent = callers.get(context) as Agent;
      if (!(await tool.isEnabled(context, agent))) throw new Error(`${name} is not enabled in this run.`);
      const toolCall = { type: 'function_call', callId, name, arguments: encodeJson(filled(args)) } as const;
      for (const { run } of tool.inputGuardrails ?? [])
        obey(await run({ context, agent, toolCall }), `${name} was refused`);
      const output = await invokeFunctionTool({
        tool: { ...tool, timeoutBehavior: 'raise_exception' },
        runContext: context,
        input: toolCall.arguments,
        details: { toolCall, signal },
      }).catch((error) =>
        Promise.reject(error instanceof ToolTimeoutError ? new OutcomeUnknownError(error.message) : error),
      );
      for (const { run } of tool.outputGuardrails ?? [])
        obey(await run({ context, agent, toolCall, output }), `${name} ran, but its result was withheld`);
      if (typeof output === 'string' && DEFAULT_ERROR.test(output)) throw new Error(output);
      // Only an agent's tool has `on`. It gives no text if that agent's run was interrupted.
      if (output === '' && 'on' in tool)
        throw new Error(
          `${name} stopped with no answer. It may need an approval, which it cannot get inside a program.`,
        );
      return fromBlocks(output);
    },
  };
}

function obey({ behavior }: ToolGuardrailFunctionOutput, what: string): void {
  if (behavior === undefined || behavior.type === 'allow') return;
  throw new Error(`${what} by a guardrail${behavior.type === 'rejectContent' ? `: ${behavior.message}` : '.'}`);
}

function allowsNull(schema: unknown): boolean {
  if (!isRecord(schema)) return false;
  return [schema.type].flat().includes('null') || [schema.anyOf].flat().some(allowsNull);
}
