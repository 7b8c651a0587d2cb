import { ToolImage } from '../../core/binding-values.js';
import { type Content, textOf } from '../../core/content.js';
import { checkJson } from '../../core/json/check.js';
import { decodeJson } from '../../core/json/codec.js';
import { isAttachment } from '../../core/json/pack.js';
import { deepFreeze } from '../../core/json/value.js';
import type { Hooks, ToolCall } from '../hooks.js';
import type { Caller } from './call.js';
import { failure, type Outcome, toContent } from './outcome.js';

export function hasOutputPolicy({ hooks }: Caller): boolean {
  return hooks.some((holder) => holder.outputPolicy !== undefined);
}

/** What is left of an outcome once the policy has ruled. Nothing of a replaced part survives. */
export async function applyOutputPolicy(
  policy: NonNullable<Hooks['outputPolicy']>,
  call: ToolCall,
  outcome: Outcome,
  succeed: (value: unknown) => Outcome,
): Promise<Outcome> {
  const { error, value, errorData } = outcome;
  const content = deepFreeze(outcome.content());
  const decision = await policy(
    call,
    Object.freeze({
      isError: error !== undefined,
      value: deepFreeze(value),
      content,
      error,
      errorData: deepFreeze(errorData),
      ...(outcome.isRaw && { isRaw: true }),
    }),
  );
  if (decision === undefined) return outcome;
  if (!['value', 'content', 'block'].some((key) => key in Object(decision)))
    throw new TypeError('it must return nothing, { value }, { content } or { block }');
  if ('block' in decision)
    return failure('OUTPUT_BLOCKED', decision.block || `The result of ${call.name} was withheld.`);
  // As from `{ value: output.value.part }`, where that part is missing. To pass the whole would show the rest.
  if (!error && decision.value === undefined && decision.content === undefined)
    throw new TypeError('its replacement is undefined. Give null for an empty result');

  const newValue = decision.value !== undefined && decision.value !== value;
  const newContent =
    decision.content === undefined || decision.content === content ? undefined : toContent(decision.content);
  if (!newValue && !newContent) return outcome;
  if (!newValue && newContent && error)
    return failure(error.code, textOf(newContent).replace(/^Error: /, ''), newContent);
  const replaced = succeed(newValue ? decision.value : valueFrom(newContent ?? [], value));
  const ruled = newContent ? { ...replaced, content: () => newContent } : replaced;
  // A program that was promised an image or bytes could only fail obscurely without them.
  if (call.parentCallId !== undefined && countAttachments(ruled.value) < countAttachments(value ?? null)) {
    return failure('OUTPUT_BLOCKED', textOf(ruled.content()) || `The image from ${call.name} was withheld.`);
  }
  return ruled;
}

function countAttachments(value: unknown): number {
  return checkJson(value, { isAttachment }).attachments.length;
}

function valueFrom(content: readonly Content[], original: unknown): unknown {
  const parts = content.map((part) => (part.type === 'image' ? new ToolImage(part) : readText(part.text, original)));
  return parts.length === 1 ? parts[0] : parts;
}

/** Redacted JSON stays data for the program, if it still parses. */
function readText(text: string, original: unknown): unknown {
  try {
    return typeof original === 'string' ? text : decodeJson(text);
  } catch {
    return text;
  }
}
