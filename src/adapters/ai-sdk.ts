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
import { type Denial, readCall, readDenials, withReasons } from './ai-sdk-messages.js';
import { type CallOptions, type ContextOptions, describeAiTool, fromAiTools } from './ai-sdk-tools.js';
import { ApprovalGate } from './approval-gate.js';
import { CodeTool, descriptionOf, type FrameworkCall, keepDescribing, type SharedOptions } from './code-tool.js';

export type CodeToolOptions = SharedOptions<ai.ToolSet, CallOptions>;

/** Text, or text and images in order. */
export type CodeToolOutput = string | Content[];

/** What the AI SDK passes to `prepareStep`, as far as the code tool reads it. */
export interface StepOptions {
  messages: ai.ModelMessage[];
  experimental_context?: unknown;
  toolsContext?: object;
}

export type AiCodeTool = ai.Tool<RunCodeArguments, CodeToolOutput> & {
  executor: PtcExecutor;
  /** The paused batch behind a request for approval, with the calls that it waits to make. */
  paused(toolCall: { toolCallId: string; input: unknown }, agent?: string): Promise<PausedBatch | undefined>;
  /**
   * Pass this as the SDK's `prepareStep`. It gives each denial to its program, and has the model read what the program
   * then gave, with its effects.
   */
  prepareStep(step: StepOptions): Promise<{ messages: ai.ModelMessage[] }>;
};

const DENIAL_NOTE =
  'If a call of this tool is denied or not approved, its program has still run up to the first tool call that needed approval. Do not repeat its earlier effects.';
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

  // The SDK tells a tool of no denial. Unless `prepareStep` does, the tool finds it in the messages of its next call.
  let isPrepared = false;
  // What each denied program gave. Every step has all the earlier denials, and must not ask the store about each again.
  const delivered = new WeakMap<object, string | undefined>();

  async function deny(
    denial: Denial,
    locals: Omit<CallOptions, 'toolCallId'> & ContextOptions,
  ): Promise<string | undefined> {
    const { toolCallId, input, askedAt, answer, reason } = denial;
    if (!delivered.has(answer)) {
      const [call] = read(input, { ...locals, toolCallId, messages: locals.messages.slice(0, askedAt + 1) });
      const reply = await gate.deny(call, reason);
      delivered.set(answer, reply && textOf(reply.content));
    }
    return delivered.get(answer);
  }

  async function reportDenials(locals: CallOptions): Promise<Content[]> {
    const reports: Content[] = [];
    for (const denial of isPrepared || !tool.store ? [] : readDenials(locals.messages)) {
      // The call's own result matters more, and `prepareStep` is where such a failure is thrown.
      const text = denial.isOld ? undefined : await deny(denial, locals).catch(() => undefined);
      if (text)
        reports.push({
          type: 'text',
          text: `Your earlier program, which was denied, gave this:\n${text}\n\nThis program gave:`,
        });
    }
    return reports;
  }

  async function prepareStep({ messages, experimental_context, toolsContext }: StepOptions) {
    isPrepared = true;
    const reasons = new Map<unknown, string>();
    for (const denial of tool.store ? readDenials(messages) : []) {
      const text = await deny(denial, {
        messages,
        experimental_context,
        context: Object(toolsContext)[denial.toolName],
      });
      if (text !== undefined) reasons.set(denial.result, text);
    }
    return { messages: withReasons(messages, reasons) };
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
  const made: AiCodeTool = {
    executor: tool.executor,
    paused: ({ toolCallId, input }, agent = fixedAgent) => gate.paused(toolCallId, Object(input).code, agent),
    prepareStep,
    inputSchema: ai.jsonSchema<RunCodeArguments>(tool.parameters),
    ...(tool.store && {
      onInputAvailable: ({ input, ...locals }) => void announced.set(Object(input), locals),
      async needsApproval(input, locals) {
        const [call, isApproved] = read(input, { ...announced.get(input), ...locals });
        // The SDK asks again before it executes an approved call, and version 6 denies the call on a no.
        if (isApproved) return true;
        await reportDenials(call.locals);
        // A named conversation tells its calls apart by their position.
        return gate.needsApproval(call, tool.agentOf(call.locals) === undefined ? input : undefined);
      },
    }),
    async execute(input, locals) {
      const reports = await reportDenials(locals);
      const { isError, content: own } = await gate.execute(...read(input, locals), input);
      const content = [...reports, ...own];
      if (isError) throw new Error(textOf(content).replace(/^Error: /, ''));
      return content.every((part) => part.type === 'text') ? textOf(content) : content;
    },
    toModelOutput({ output }) {
      if (typeof output === 'string') return { type: 'text', value: output };
      return { type: 'content', value: output.map((part) => (part.type === 'text' ? part : imagePart(part))) };
    },
  };
  return keepDescribing(made, () => (isDynamic ? describe : withNote(tool.description)));
}

/** Version 6 lacks the `file` part, and version 7 warns of `image-data`. */
function imagePart({ data, mimeType: mediaType }: ImageContent): never {
  const part = IS_VERSION_6 ? { type: 'image-data', data } : { type: 'file', data: { type: 'data', data } };
  return { ...part, mediaType } as never;
}
