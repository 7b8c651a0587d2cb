import { isToolImage } from '../../core/binding-values.js';
import type { Content } from '../../core/content.js';
import { messageOf } from '../../core/errors.js';
import { checkJson } from '../../core/json/check.js';
import { decodeJson, encodeJson, writeChecked } from '../../core/json/codec.js';
import { isAttachment } from '../../core/json/pack.js';
import { type JsonValue, mapLeaves } from '../../core/json/value.js';
import { WrittenJson } from '../../core/json/written.js';
import type { CallError, ErrorCode } from '../../types.js';

/** How a call ended. Content is rendered only when someone asks for it. */
export interface Outcome {
  /** `WrittenJson` if nothing in the host has a use for it. */
  value?: unknown;
  error?: CallError;
  /** The `data` of what the tool threw. */
  errorData?: JsonValue;
  /** Whether `value` is the raw form of the tool's result. */
  isRaw?: boolean;
  content(): readonly Content[];
}

/** Ends a call with this code. `content` replaces the usual `Error: <message>`. */
export class CallFailure extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly content?: readonly Content[],
  ) {
    super(message);
  }
}

export function failure(code: ErrorCode, message: string, content?: readonly Content[]): Outcome {
  return { error: { code, message }, content: () => content ?? toContent(`Error: ${message}`) };
}

export const NOT_DISPATCHED = new CallFailure('ABORTED_BEFORE_DISPATCH', 'tool call aborted before dispatch');

/** How a call ends when its tool or a hook throws. */
export function failureFrom(thrown: unknown): Outcome {
  if (thrown instanceof CallFailure) return failure(thrown.code, thrown.message, thrown.content);
  const outcome = isOutcomeUnknown(thrown)
    ? failure('OUTCOME_UNKNOWN', `Outcome unknown (check before repeating): ${messageOf(thrown)}`)
    : failure('TOOL_FAILED', messageOf(thrown));
  return { ...outcome, errorData: dataOf(thrown) };
}

function isOutcomeUnknown(thrown: unknown): boolean {
  // By name, since a tools module may have a copy of polyptc of its own.
  return thrown instanceof Error && thrown.name === 'OutcomeUnknownError';
}

function dataOf(thrown: unknown): JsonValue | undefined {
  try {
    return decodeJson(encodeJson((thrown as { data?: unknown }).data));
  } catch {
    return undefined;
  }
}

export function toContent(given: string | readonly Content[]): Content[] {
  if (typeof given === 'string') return [{ type: 'text', text: given }];
  return given.map((part): Content => {
    if (part.type === 'text' && typeof part.text === 'string') return { type: 'text', text: part.text };
    if (part.type === 'image' && typeof part.data === 'string')
      return { type: 'image', mimeType: part.mimeType, data: part.data };
    throw new TypeError("Content is a list of { type: 'text', text } and { type: 'image', mimeType, data }.");
  });
}

/** Text as it is, anything else as JSON, and then the images that it holds. */
export function renderValue(value: unknown): Content[] {
  if (typeof value === 'string') return toContent(value);
  if (value instanceof WrittenJson) return toContent(value.text);
  if (isToolImage(value)) return toContent([value]);
  const findings = checkJson(value, { isAttachment });
  const images = findings.attachments.map((attachment) => attachment.value).filter(isToolImage);
  const name = (leaf: unknown): unknown =>
    isToolImage(leaf) ? '[image]' : isAttachment(leaf) ? `[${(leaf as Uint8Array).length} bytes]` : leaf;
  const named = findings.attachments.length === 0 ? value : mapLeaves(value, name);
  return toContent([{ type: 'text', text: writeChecked(named, findings) }, ...images]);
}
