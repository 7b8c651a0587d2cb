// The AI SDK and OpenAI's Agents SDK ask whether a call needs approval once, before they execute it. So the program
// runs while they ask, and the answer is whether it paused. A later pause needs another call, which the model makes.
import { textOf } from '../core/content.js';
import { type Approval, type BatchResult, type PausedBatch, UnknownBatchError } from '../index.js';
import { batchId, batchIdStart, type CodeTool, type FrameworkCall, type Reply } from './code-tool.js';

const CONTINUATION = /^\s*resume (.+:[\da-f]{24}) (\d+)\s*$/;

/** A framework tells the model of a denial without calling the tool. */
export const DENIAL_NOTE =
  'If a call of this tool is denied or not approved, its program has still run up to the first tool call that needed approval. Do not repeat its earlier effects.';

export class ApprovalGate<Locals> {
  constructor(private readonly tool: CodeTool<Locals>) {}

  /** Runs the program to its end or its pause. */
  async needsApproval(call: FrameworkCall<Locals>): Promise<boolean> {
    if (this.tool.store === undefined) return false;
    // A failure here would end the whole run. `execute` meets it again, and there it is the call's result.
    const batch = await this.#advance(call).catch(() => undefined);
    return batch?.status === 'paused';
  }

  /** `isApproved` says whether the framework holds an approval for this call. */
  async execute(call: FrameworkCall<Locals>, isApproved: boolean): Promise<Reply> {
    const { tool } = this;
    const batch = await (isApproved && tool.store ? this.#answer(call, true) : this.#advance(call));
    return this.#reply(batch, call);
  }

  /** For a framework that was told to approve every call of the tool, and so never asks. */
  async executeAlwaysApproved(call: FrameworkCall<Locals>): Promise<Reply> {
    let batch = await this.#advance(call);
    while (batch.status === 'paused') batch = await this.#answerAll(batch, call, true);
    return this.#reply(batch, call);
  }

  /** Denies the calls that wait, and gives what the model should read of the program's end. */
  async deny(call: FrameworkCall<Locals>, reason: string | undefined): Promise<string> {
    const { content } = await this.#reply(await this.#answer(call, { approved: false, reason }), call);
    return textOf(content);
  }

  /** The batch that the framework's request for approval stands for. */
  async paused(callId: string, code: unknown, agent: string | undefined): Promise<PausedBatch | undefined> {
    const start = CONTINUATION.exec(String(code))?.[1] ?? batchIdStart(callId, code);
    return (await this.tool.executor.paused(agent)).findLast(({ id }) => id.startsWith(start));
  }

  #advance(call: FrameworkCall<Locals>): Promise<BatchResult> {
    const id = this.tool.store && CONTINUATION.exec(call.input.code)?.[1];
    return id ? this.tool.resume(id, call) : this.tool.start(call);
  }

  /** It never starts a program: if the batch is gone, that would repeat the effects from before the pause. */
  async #answer(call: FrameworkCall<Locals>, answer: Approval): Promise<BatchResult> {
    const { tool } = this;
    const [, id = batchId(call), decidedBefore = 0] = CONTINUATION.exec(call.input.code) ?? [];
    const batch = await tool.resume(id, call).catch(async (error) => {
      if (!(error instanceof UnknownBatchError)) throw error;
      // The host may have rewritten the messages that gave the call its position.
      const agent = tool.agentOf(call.locals);
      const moved = agent === undefined ? undefined : await this.paused(call.id, call.input.code, agent);
      if (moved) return tool.resume(moved.id, call);
      throw new Error('This call was answered, but the store has no program that paused for it. Nothing more was run.');
    });
    // An answer that is sent twice must not decide the next pause, which nobody has seen.
    const isAsked = batch.status === 'paused' && (await this.#decided(batch, call)) === Number(decidedBefore);
    return isAsked ? this.#answerAll(batch, call, answer) : batch;
  }

  #answerAll({ id, approvals }: BatchResult, call: FrameworkCall<Locals>, answer: Approval): Promise<BatchResult> {
    return this.tool.resume(id, call, Object.fromEntries(approvals.map((approval) => [approval.id, answer])));
  }

  async #decided({ id }: BatchResult, { locals }: FrameworkCall<Locals>): Promise<number> {
    return (await this.tool.store?.decisions({ agent: this.tool.agentOf(locals), id }))?.size ?? 0;
  }

  async #reply(batch: BatchResult, call: FrameworkCall<Locals>): Promise<Reply> {
    if (batch.status === 'done') return this.tool.reply(batch, call.locals);
    const names = [...new Set(batch.approvals.map(({ name }) => name))].join(', ');
    const text = `The program has run in part, and now waits for approval to call ${names}. Do not send it again. To ask for that approval and go on, call ${this.tool.name} with exactly this as code:\nresume ${batch.id} ${await this.#decided(batch, call)}`;
    return { isError: false, content: [{ type: 'text', text }] };
  }
}
