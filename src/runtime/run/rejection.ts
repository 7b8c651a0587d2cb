import { BindingRejection } from '../../core/binding-values.js';
import { messageOf } from '../../core/errors.js';
import { encodeJson } from '../../core/json/codec.js';
import { Kind, packFrame } from '../../core/protocol/frames.js';
import type { RejectMessage } from '../../core/protocol/messages.js';
import { shorten } from '../../core/text.js';

const MAX_MESSAGE_CHARS = 100_000;

/** The frame that makes call `id` raise in the program. */
export function rejectFrame(id: number, calledAs: string, error: unknown, maxDataBytes: number): Buffer {
  const details = error instanceof BindingRejection ? error : undefined;
  const text = JSON.stringify({
    name: details?.memberName ?? calledAs,
    message: shorten(messageOf(error), MAX_MESSAGE_CHARS),
    code: typeof details?.code === 'string' ? details.code : undefined,
  } satisfies RejectMessage);
  const data = encodeData(details?.data, maxDataBytes);
  if (data === undefined) return packFrame(Kind.reject, id, 0, text);
  // A target of 1 has the worker read large numbers exactly.
  return packFrame(Kind.reject, id, 1, `${text.slice(0, -1)},"data":${data}}`);
}

/** Data that cannot cross is left out, because the program still has to learn why its call failed. */
function encodeData(data: unknown, maxBytes: number): string | undefined {
  try {
    // The list counts the level of nesting that the frame adds.
    return data === undefined ? undefined : encodeJson([data], { maxBytes }).slice(1, -1);
  } catch {
    return undefined;
  }
}
