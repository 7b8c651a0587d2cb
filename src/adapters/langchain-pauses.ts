// LangGraph resumes a node by running it again, and hands it the answers to its interrupts by their order. Each pass
// of a batch is a task, whose result LangGraph keeps, so an old answer meets the question that it was given for.
import { randomUUID } from 'node:crypto';
import type { ToolRunnableConfig } from '@langchain/core/tools';
import { interrupt, isGraphInterrupt, task } from '@langchain/langgraph';
import { messageOf } from '../core/errors.js';
import { mapLeaves } from '../core/json/value.js';
import type { Approval, BatchResult, PendingApproval } from '../index.js';
import type { CodeTool, FrameworkCall } from './code-tool.js';

type Code = CodeTool<ToolRunnableConfig>;
type Call = FrameworkCall<ToolRunnableConfig>;
type Pause = Pick<BatchResult, 'id' | 'approvals'>;

/** The latest call of each node that is running. */
const latest = new Map<string, Promise<BatchResult>>();

export async function runWithInterrupts(code: Code, call: Call): Promise<BatchResult> {
  const node: string | undefined = call.locals.configurable?.checkpoint_ns;
  if (!node) return denyAll(code, call, await code.start({ ...call, position: randomUUID() }));
  // The calls of one node share its list of answers, so they take turns, and an interrupt stops those behind it.
  const earlier = latest.get(node)?.catch((error) => isGraphInterrupt(error) && Promise.reject(error));
  const running = Promise.resolve(earlier).then(() => runInGraph(code, { ...call, position: node }));
  latest.set(node, running);
  return running.finally(() => latest.get(node) === running && latest.delete(node));
}

async function runInGraph(code: Code, call: Call): Promise<BatchResult> {
  let finished: BatchResult | undefined;
  const pass = async (run: () => Promise<BatchResult>): Promise<Pause> =>
    await task(code.name, async () => {
      const batch = await run();
      if (batch.status === 'done') finished = batch;
      return { id: batch.id, approvals: mapLeaves(batch.approvals, toStorable) as PendingApproval[] };
    })();

  let pause = await pass(() => code.start(call));
  while (pause.approvals.length > 0) {
    const { id, approvals } = pause;
    const decisions = ask(approvals);
    pause = await pass(() => code.resume(id, call, decisions));
  }
  return finished ?? code.resume(pause.id, call);
}

/** The request and its answer have the form of LangChain's human-in-the-loop middleware. */
function ask(approvals: readonly PendingApproval[]): Record<string, Approval> {
  const request = {
    actionRequests: approvals.map(({ name, arguments: args, reason }) => ({
      name,
      args,
      description: reason ?? `A program asks to call ${name}.`,
    })),
    reviewConfigs: approvals.map(({ name }) => ({ actionName: name, allowedDecisions: ['approve', 'reject'] })),
  };
  for (let fault = {}; ; ) {
    let decisions: unknown;
    try {
      ({ decisions } = Object(interrupt({ ...request, ...fault })));
    } catch (error) {
      if (isGraphInterrupt(error)) throw error;
      return denials(approvals, messageOf(error));
    }
    const answers = Array.isArray(decisions) ? decisions.map(toApproval) : [];
    if (answers.length === approvals.length && !answers.includes(undefined))
      return Object.fromEntries(approvals.map(({ id }, index) => [id, answers[index] as Approval]));
    const error = `Resume with { decisions }: a list of ${approvals.length}, each { type: 'approve' } or { type: 'reject', message? }.`;
    fault = { error };
  }
}

function toApproval(decision: unknown): Approval | undefined {
  const { type, message } = Object(decision);
  if (type === 'approve') return true;
  return type === 'reject' ? { approved: false, reason: message ? String(message) : undefined } : undefined;
}

async function denyAll(code: Code, call: Call, start: BatchResult): Promise<BatchResult> {
  let batch = start;
  while (batch.status === 'paused')
    batch = await code.resume(batch.id, call, denials(batch.approvals, 'the tool runs outside a graph'));
  return batch;
}

function denials(approvals: readonly PendingApproval[], cause: string): Record<string, Approval> {
  return Object.fromEntries(
    approvals.map(({ id }) => [id, { approved: false, reason: `nobody can be asked (${cause})` }]),
  );
}

/** A checkpoint cannot hold a bigint. */
function toStorable(leaf: unknown): unknown {
  return typeof leaf === 'bigint' ? String(leaf) : leaf;
}
