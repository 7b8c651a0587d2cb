import type { ModelMessage } from 'ai';
import type { RunCodeArguments } from '../index.js';

interface Part {
  type: string;
  toolCallId?: string;
  approvalId?: string;
  approved?: boolean;
  reason?: string;
  text?: string;
  toolName?: string;
  input?: { code?: unknown };
}

const partsOf = ({ content }: ModelMessage): readonly Part[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content as Part[]);

/** What the messages say of a call that has no result yet. The position is the same before its pause and after. */
export function readCall(messages: readonly ModelMessage[], callId: string): { position: string; isApproved: boolean } {
  const has = (type: string) => (part: Part) => part.type === type && part.toolCallId === callId;
  const lastResult = messages.findLastIndex((message) => partsOf(message).some(has('tool-result')));
  const asked = messages.findLastIndex((message) => partsOf(message).some(has('tool-approval-request')));
  const [before, after] = asked > lastResult ? [messages.slice(0, asked), messages.slice(asked)] : [messages, []];

  const request = after.flatMap(partsOf).findLast(has('tool-approval-request'));
  const isApproved = after
    .flatMap(partsOf)
    .some((part) => part.type === 'tool-approval-response' && part.approvalId === request?.approvalId && part.approved);
  const said = before.flatMap((message) =>
    message.role === 'user' ? partsOf(message).flatMap(({ text }) => text ?? []) : [],
  );
  const repeats = before.flatMap(partsOf).filter(has('tool-result')).length;
  return { position: JSON.stringify([said.at(-1), repeats]), isApproved };
}

/** A request for approval that the user denied. */
export interface Denial {
  toolCallId: string;
  toolName: string;
  input: RunCodeArguments;
  reason?: string;
  /** The index of the message with the request. */
  askedAt: number;
  /** The part that holds the user's answer. It is the same object in each step. */
  answer: object;
  /** The SDK's own result for the call. */
  result?: object;
  /** Whether the tool has given a result since. */
  isOld: boolean;
}

/** The denied calls that hold a program. Some providers repeat a call's id, so each id means its latest call. */
export function readDenials(messages: readonly ModelMessage[]): Denial[] {
  type Request = { call: Part; askedAt: number; answer?: Part; result?: Part; resultAt?: number };
  const calls = new Map<unknown, Part>();
  const requests: Request[] = [];
  const byApprovalId = new Map<unknown, Request>();
  const awaitingResult = new Map<unknown, Request>();
  const lastResultAt = new Map<unknown, number>();
  messages.forEach((message, index) => {
    for (const part of partsOf(message)) {
      const { type, toolCallId, approvalId } = part;
      if (type === 'tool-call') calls.set(toolCallId, part);
      if (type === 'tool-approval-request') {
        const request = { call: calls.get(toolCallId) ?? part, askedAt: index };
        requests.push(request);
        byApprovalId.set(approvalId, request);
        awaitingResult.set(toolCallId, request);
      }
      if (type === 'tool-approval-response') Object.assign(byApprovalId.get(approvalId) ?? {}, { answer: part });
      if (type === 'tool-result') {
        Object.assign(awaitingResult.get(toolCallId) ?? {}, { result: part, resultAt: index });
        awaitingResult.delete(toolCallId);
        lastResultAt.set(part.toolName, index);
      }
    }
  });
  return requests.flatMap(({ call, askedAt, answer, result, resultAt = Infinity }) => {
    const { toolCallId = '', toolName = '', input } = call;
    if (answer === undefined || answer.approved || typeof input?.code !== 'string') return [];
    const isOld = (lastResultAt.get(toolName) ?? 0) > resultAt;
    const { reason } = answer;
    return { toolCallId, toolName, input: input as RunCodeArguments, reason, askedAt, answer, result, isOld };
  });
}

/** Gives these results of denied calls another reason. */
export function withReasons(messages: readonly ModelMessage[], reasons: ReadonlyMap<unknown, string>): ModelMessage[] {
  return messages.map((message) => {
    if (message.role !== 'tool') return message;
    const content = message.content.map((part) =>
      reasons.has(part) ? { ...part, output: { type: 'execution-denied' as const, reason: reasons.get(part) } } : part,
    );
    return { ...message, content };
  });
}
