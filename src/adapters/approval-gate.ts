// The AI SDK and OpenAI's Agents SDK ask whether a call needs approval once, before they execute it. So the program
// runs while they ask, and the answer is whether it paused. A later pause needs another call, which the model makes.
import { randomUUID } from 'node:crypto';
import { type Approval, type BatchResult, type PausedBatch, UnknownBatchError } from '../index.js';
import { batchId, batchIdStart, type CodeTool, type FrameworkCall, type Reply } from './code-tool.js';

const CONTINUATION = /^\s*resume (.+:[\da-f]{24}) (\d+)\s*$/;
// Long enough for the batch itself to be stored.
const CLAIM_MS = 600_000;

export class ApprovalGate<Locals> {
  /** By the object that both steps of a call get: the calls that have been given an id of their own. */
  readonly #renamed = new WeakMap<object, Map<string, string>>();

  constructor(private readonly tool: CodeTool<Locals>) {}

  /**
   * Runs the program to its end or its pause. `step` is given if the model has just made the call, and `execute` must
   * then get it too. Some providers repeat their ids, and such a call must not get an earlier one's result.
   */
  async needsApproval(call: FrameworkCall<Locals>, step?: object): Promise<boolean> {
    if (this.tool.store === undefined) return false;
    if (step && !(await this.#claim(call).catch(() => false))) {
      // It runs in `execute`. If it pauses, the model's next call asks, by a line that names its batch.
      this.#renamed.set(step, (this.#renamed.get(step) ?? new Map()).set(batchId(call), `${call.id}-${randomUUID()}`));
      return false;
    }
    // A failure here would end the whole run. `execute` meets it again, and there it is the call's result.
    const batch = await this.#advance(call).catch(() => undefined);
    return batch?.status === 'paused';
  }

  /** `isApproved` says whether the framework holds an approval for this call. */
  async execute(call: FrameworkCall<Locals>, isApproved: boolean, step: object | undefined): Promise<Reply> {
    if (!isApproved || this.tool.store === undefined)
      return this.#reply(await this.#advance(this.#asNamed(call, step)), call);
    const batch = await this.#find(call);
    if (batch) return this.#reply(await this.#answer(batch, call, true), call);
    throw new Error('This call was approved, but the store has no program that paused for it. Nothing more was run.');
  }

  /** For a framework that was told to approve every call of the tool, and so never asks. */
  async executeAlwaysApproved(call: FrameworkCall<Locals>, step: object | undefined): Promise<Reply> {
    await this.needsApproval(call, step);
    let batch = await this.#advance(this.#asNamed(call, step));
    while (batch.status === 'paused') batch = await this.#answerAll(batch, call, true);
    return this.#reply(batch, call);
  }

  /** Denies the calls that wait, and gives what the model should read, if the call has a program. It may be repeated. */
  async deny(call: FrameworkCall<Locals>, reason: string | undefined, isNew = false): Promise<Reply | undefined> {
    // A batch with a new call's id is another call's.
    const batch = isNew && !CONTINUATION.test(call.input.code) ? undefined : await this.#find(call);
    if (batch === undefined) return undefined;
    if (batch.status === 'done') return this.tool.read(batch);
    return this.#reply(await this.#answer(batch, call, { approved: false, reason }), call);
  }

  /** The batch that the framework's request for approval stands for. */
  async paused(callId: string, code: unknown, agent: string | undefined): Promise<PausedBatch | undefined> {
    const start = CONTINUATION.exec(String(code))?.[1] ?? batchIdStart(callId, code);
    return (await this.tool.executor.paused(agent)).findLast(({ id }) => id.startsWith(start));
  }

  /** Whether no other call, in any process, has this one's batch id. A continuation needs none. */
  async #claim(call: FrameworkCall<Locals>): Promise<boolean> {
    const { store } = this.tool;
    if (store === undefined || CONTINUATION.test(call.input.code)) return true;
    const key = { agent: this.tool.agentOf(call.locals), id: batchId(call) };
    if (await store.read(key)) return false;
    const mark = Buffer.from(randomUUID());
    return mark.equals(await store.keep(`call ${JSON.stringify(key)}`, mark, CLAIM_MS));
  }

  #asNamed(call: FrameworkCall<Locals>, step: object | undefined): FrameworkCall<Locals> {
    return { ...call, id: (step && this.#renamed.get(step)?.get(batchId(call))) ?? call.id };
  }

  #advance(call: FrameworkCall<Locals>): Promise<BatchResult> {
    const id = this.tool.store && CONTINUATION.exec(call.input.code)?.[1];
    return id ? this.tool.resume(id, call) : this.tool.start(call);
  }

  /** It never starts a program: if the batch is gone, that would repeat the effects from before the pause. */
  #find(call: FrameworkCall<Locals>): Promise<BatchResult | undefined> {
    const { tool } = this;
    return tool.resume(CONTINUATION.exec(call.input.code)?.[1] ?? batchId(call), call).catch(async (error) => {
      if (!(error instanceof UnknownBatchError)) throw error;
      // The host may have rewritten the messages that gave the call its position.
      const agent = tool.agentOf(call.locals);
      const moved = agent === undefined ? undefined : await this.paused(call.id, call.input.code, agent);
      return moved && tool.resume(moved.id, call);
    });
  }

  async #answer(batch: BatchResult, call: FrameworkCall<Locals>, answer: Approval): Promise<BatchResult> {
    const decidedBefore = CONTINUATION.exec(call.input.code)?.[2] ?? 0;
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
