import * as ai from 'ai';
import { type Content, type ImageContent, textOf } from '../core/content.js';
import {
  type PausedBatch,
  type PtcConfig,
  type PtcExecutor,
  type RunCodeArguments,
  renderPrompt,
  ToolRegistry,
} from '../index.js';
import { readCall } from './ai-sdk-messages.js';
import { type CallOptions, type ContextOptions, describeAiTool, fromAiTools } from './ai-sdk-tools.js';
import { ApprovalGate, DENIAL_NOTE } from './approval-gate.js';
import { CodeTool, descriptionOf, type FrameworkCall, type SharedOptions } from './code-tool.js';

export type CodeToolOptions = SharedOptions<ai.ToolSet, CallOptions>;

/** Text, or text and images in order. */
export type CodeToolOutput = string | Content[];

export type DenyOptions = Pick<CallOptions, 'messages'> & Partial<CallOptions> & { reason?: string };

export type AiCodeTool = ai.Tool<RunCodeArguments, CodeToolOutput> & {
  executor: PtcExecutor;
  /** The paused batch behind a request for approval, with the calls that it waits to make. */
  paused(toolCall: { toolCallId: string; input: unknown }, agent?: string): Promise<PausedBatch | undefined>;
  /**
   * Gives the program a denial of the calls that it waits for, and lets it end. Send the text as the denial's `reason`.
   * `messages` must hold the request for approval. They and the other options go to the program's tools.
   */
  deny(toolCall: { toolCallId: string; input: unknown }, options: DenyOptions): Promise<string>;
};

const IS_VERSION_6 = !('isStepCount' in ai);

/** One AI SDK tool whose programs call the given ones. With a `store`, a pause is a request for its approval. */
export async function createCodeTool(options: CodeToolOptions, config?: PtcConfig): Promise<AiCodeTool> {
  const given = options.tools instanceof ToolRegistry ? {} : options.tools;
  const tools = options.tools instanceof ToolRegistry ? options.tools : await fromAiTools(given);
  const tool = new CodeTool({ ...options, tools }, config);
  const gate = new ApprovalGate(tool);
  const fixedAgent = typeof options.agent === 'string' ? options.agent : undefined;
  // `needsApproval` is given no abort signal, and `onInputAvailable`, just before it, is.
  const announced = new WeakMap<object, CallOptions>();

  function read(input: RunCodeArguments, locals: CallOptions): [FrameworkCall<CallOptions>, isApproved: boolean] {
    const { position, isApproved } = readCall(tool.store ? locals.messages : [], locals.toolCallId);
    return [{ id: locals.toolCallId, input, locals, signal: locals.abortSignal, position }, isApproved];
  }

  function describe(context: ContextOptions): string {
    const request = tool.executor.renderRequest(fixedAgent);
    const described = request.tools.map((each) => ({
      ...each,
      description: describeAiTool(given, each.name, context),
    }));
    return withNote(descriptionOf(renderPrompt({ ...request, tools: described })));
  }

  const withNote = (text: string): string => (tool.store ? `${text}\n\n${DENIAL_NOTE}` : text);
  const isDynamic = !IS_VERSION_6 && Object.values(given).some(({ description }) => typeof description === 'function');
  return {
    executor: tool.executor,
    paused: ({ toolCallId, input }, agent = fixedAgent) => gate.paused(toolCallId, Object(input).code, agent),
    deny({ toolCallId, input }, { reason, ...locals }) {
      const [call] = read(input as RunCodeArguments, { ...locals, toolCallId } as CallOptions);
      return gate.deny(call, reason);
    },
    description: (isDynamic ? describe : withNote(tool.description)) as string,
    inputSchema: ai.jsonSchema<RunCodeArguments>(tool.parameters),
    ...(tool.store && {
      onInputAvailable: ({ input, ...locals }) => void announced.set(Object(input), locals),
      async needsApproval(input, locals) {
        const [call, isApproved] = read(input, { ...announced.get(input), ...locals });
        // The SDK asks again before it executes an approved call, and version 6 denies the call on a no.
        return isApproved || gate.needsApproval(call);
      },
    }),
    async execute(input, locals) {
      const { isError, content } = await gate.execute(...read(input, locals));
      if (isError) throw new Error(textOf(content).replace(/^Error: /, ''));
      return content.every((part) => part.type === 'text') ? textOf(content) : content;
    },
    toModelOutput({ output }) {
      if (typeof output === 'string') return { type: 'text', value: output };
      return { type: 'content', value: output.map((part) => (part.type === 'text' ? part : imagePart(part))) };
    },
  };
}

/** Version 6 lacks the `file` part, and version 7 warns of `image-data`. */
function imagePart({ data, mimeType: mediaType }: ImageContent): never {
  const part = IS_VERSION_6 ? { type: 'image-data', data } : { type: 'file', data: { type: 'data', data } };
  return { ...part, mediaType } as never;
}
