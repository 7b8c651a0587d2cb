import type { ElicitRequestParams, ElicitResult, Progress } from '@modelcontextprotocol/server';
import { encodeJson } from '../core/json/codec.js';
import { shorten } from '../core/text.js';
import type { Approval, ApprovalRequest, PendingApproval, PtcExecutor } from '../index.js';
import { CANNOT_ASK } from './cannot-ask.js';
import { Conversation } from './conversation.js';

// Each of these reaches the client whose call led to it.

const MAX_ARGUMENT_CHARS = 1000;
const PROGRESS_MS = 100;

/** An executor's `approve`. `mask` hides credentials in the question. */
export async function askClient(request: ApprovalRequest, mask: (text: string) => string): Promise<Approval> {
  const conversation = Conversation.current();
  if (!conversation?.canAsk()) return CANNOT_ASK;
  return toApproval(await conversation.ask(approvalForm(request, mask), request.signal));
}

export function approvalForm(
  request: Omit<PendingApproval, 'id'>,
  mask: (text: string) => string,
): ElicitRequestParams {
  // Each argument is cut by itself, so that a long one cannot push another out of sight.
  const lines = Object.entries(request.arguments as object).map(([name, value]) => {
    const text = mask(JSON.stringify(value, (_, part) => (typeof part === 'bigint' ? encodeJson(part) : part)) ?? '');
    const more = text.length > MAX_ARGUMENT_CHARS ? ` (${text.length} characters in all)` : '';
    return `${JSON.stringify(name)}: ${shorten(text, MAX_ARGUMENT_CHARS)}${more}`;
  });
  const message = [`Allow this call of ${request.name}?`, request.reason, ...lines].filter(Boolean).join('\n');
  return { message, requestedSchema: { type: 'object', properties: {} } };
}

export function toApproval({ action, content }: ElicitResult): Approval {
  if (action === 'accept' && !Object.values(content ?? {}).includes(false)) return true;
  return { approved: false, reason: action === 'cancel' ? 'the user dismissed the question' : 'the user declined' };
}

/** `connectMcp`'s `onElicit`. */
export async function passQuestion(request: ElicitRequestParams, call: { signal: AbortSignal }): Promise<ElicitResult> {
  const conversation = Conversation.current();
  // Its `_meta` and `task` belong to the other connection.
  const { _meta, task: _, ...question } = request;
  return conversation?.canAsk(request.mode) ? conversation.ask(question, call.signal) : { action: 'cancel' };
}

/** `connectMcp`'s `onProgress`. A program makes many calls, so each one's figures go in the message. */
export function passProgress(
  { progress, total, message }: Progress,
  call: { name: string },
  mask: (text: string) => string,
): void {
  const figures = total === undefined ? progress : `${progress}/${total}`;
  Conversation.current()?.report(mask(`${call.name}: ${figures} ${message ?? ''}`.trim()));
}

/** Tells the client of the calls that a program starts. Returns what stops that. */
export function reportCalls(executor: PtcExecutor, callId: string): () => void {
  const conversation = Conversation.current();
  let [started, reportedAt] = [0, -Infinity];
  return executor.on('tool/ptc-dispatch-start', ({ parentCallId, name }) => {
    if (parentCallId !== callId) return;
    started++;
    if (performance.now() - reportedAt < PROGRESS_MS) return;
    reportedAt = performance.now();
    conversation?.report(`Call ${started}: ${name}`);
  });
}
