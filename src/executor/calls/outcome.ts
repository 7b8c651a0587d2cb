import { isToolImage } from '../../core/binding-values.js';
import type { Content } from '../../core/content.js';
import { checkJson } from '../../core/json/check.js';
import { writeChecked } from '../../core/json/codec.js';
import { mapLeaves } from '../../core/json/value.js';
import type { CallError, ErrorCode } from '../../types.js';

/** How a call ended. Content is rendered only when someone asks for it. */
export interface Outcome {
  value?: unknown;
  error?: CallError;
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

export function toContent(given: string | readonly Content[]): Content[] {
  if (typeof given === 'string') return [{ type: 'text', text: given }];
  return given.map((part): Content => {
    if (part.type === 'text' && typeof part.text === 'string') return { type: 'text', text: part.text };
    if (part.type === 'image' && typeof part.data === 'string')
      return { type: 'image', mimeType: part.mimeType, data: part.data };
    throw new TypeError("Content is a list of { type: 'text', text } and { type: 'image', mimeType, data }.");
  });
}

export function textOf(content: readonly Content[]): string {
  return content.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');
}

/** Text as it is, anything else as JSON, and then the images that it holds. */
export function renderValue(value: unknown): Content[] {
  if (typeof value === 'string') return toContent(value);
  if (isToolImage(value)) return toContent([value]);
  const findings = checkJson(value, { isAttachment: isToolImage });
  const images = findings.attachments.map((attachment) => attachment.value as Content);
  const named = images.length === 0 ? value : mapLeaves(value, (leaf) => (isToolImage(leaf) ? '[image]' : leaf));
  return toContent([{ type: 'text', text: writeChecked(named, findings) }, ...images]);
}
