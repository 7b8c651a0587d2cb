import type { ModelMessage } from 'ai';

interface Part {
  type: string;
  toolCallId?: string;
  approvalId?: string;
  approved?: boolean;
  text?: string;
}

const partsOf = ({ content }: ModelMessage): readonly Part[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;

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
