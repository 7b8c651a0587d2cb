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
  /** The messages up to the request. */
  messages: ModelMessage[];
  /** The SDK's own result for the call. */
  result?: object;
  /** Whether the tool has given a result since. */
  isOld: boolean;
}

/** The denied calls that hold a program. */
export function readDenials(messages: readonly ModelMessage[]): Denial[] {
  const parts = messages.flatMap((message, index) => partsOf(message).map((part) => ({ part, index })));
  return parts.flatMap(({ part: { type, approved, approvalId, reason } }) => {
    if (type !== 'tool-approval-response' || approved) return [];
    const asked = parts.findIndex(
      ({ part }) => part.type === 'tool-approval-request' && part.approvalId === approvalId,
    );
    const { toolCallId = '' } = parts[asked]?.part ?? {};
    const isIts =
      (kind: string) =>
      ({ part }: { part: Part }) =>
        part.type === kind && part.toolCallId === toolCallId;
    const { input, toolName = '' } = parts.slice(0, asked).findLast(isIts('tool-call'))?.part ?? {};
    if (typeof input?.code !== 'string') return [];
    const result = parts.slice(asked).find(isIts('tool-result'));
    const later = messages.slice((result?.index ?? messages.length) + 1).flatMap(partsOf);
    const isOld = later.some((part) => part.type === 'tool-result' && part.toolName === toolName);
    const before = messages.slice(0, (parts[asked]?.index ?? 0) + 1);
    return {
      toolCallId,
      toolName,
      input: input as RunCodeArguments,
      reason,
      messages: before,
      result: result?.part,
      isOld,
    };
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
