import type { Renderer } from '../../renderers/kit/renderer.js';
import type { Content } from '../core/content.js';
import { encodeJson } from '../core/json/codec.js';
import type { PtcRunResult } from '../core/runtime.js';
import { sliceText } from '../core/text.js';
import type { Ledger } from './call-log.js';
import { CallFailure } from './calls/outcome.js';

export interface ProgramEnd {
  result: PtcRunResult;
  ledger: Ledger;
  renderer: Renderer;
  /** Whether the caller cancelled. */
  cancelled: boolean;
  /** Why the executor itself stopped the program, if it did. */
  stopped: string | undefined;
  retainsState: boolean;
  canEscalate: boolean;
}

/** What the model reads of a program. Throws a CallFailure if it failed. */
export function programContent(end: ProgramEnd): Content[] {
  const { result, ledger, renderer, stopped } = end;
  const output = result.output.map(
    (part): Content => (part.type === 'text' ? { type: 'text', text: part.text.replace(/\n$/, '') } : part),
  );
  const error = stopped === undefined ? result.error : { kind: 'abort', message: stopped };
  if (error === undefined) {
    const { value } = result;
    const onlyNotes = output.length === 1 && result.logs.join('\n') === result.notes?.join('\n');
    const silent = output.length === 0 || onlyNotes;
    const showsValue = value !== undefined && (silent || (renderer.showsReturnValue === 'always' && value !== null));
    const after = showsValue ? [typeof value === 'string' ? value : encodeJson(value)] : [];
    const cut = ledger.interrupted ? ['The program ended before all of its calls did.', ...ledger.effects()] : [];
    return joined([...output, ...texts([...after, ...cut])]);
  }
  if (error.kind === 'abort' && end.cancelled && stopped === undefined) {
    const lines = ['Error: tool call aborted', ...(end.retainsState ? [error.message] : []), ...ledger.effects()];
    throw new CallFailure('ABORTED', 'tool call aborted', joined(texts(lines)));
  }
  const message = `code run failed (${error.kind}): ${error.message}`;
  const escalate =
    result.sandbox?.denied && end.canEscalate
      ? ['If this needs a wider sandbox, ask for it with sandbox_permissions and a justification.']
      : [];
  const shapes = error.kind === 'exception' || error.kind === 'invalid-output' ? ledger.shapes(renderer) : [];
  const lines = [
    `Error: ${message}`,
    ...escalate,
    ...shapes,
    ...ledger.effects(),
    ...(output.length > 0 ? ['Output so far:'] : []),
  ];
  throw new CallFailure('CODE_RUN_FAILED', message, joined([...texts(lines), ...output]));
}

function texts(lines: string[]): Content[] {
  return lines.map((text) => ({ type: 'text', text }));
}

/** Runs of text become one part. Providers refuse an empty one. */
function joined(parts: Content[]): Content[] {
  const content: Content[] = [];
  for (const part of parts) {
    const last = content.at(-1);
    if (part.type === 'text' && last?.type === 'text') last.text += `\n${part.text}`;
    else content.push({ ...part });
  }
  const filled = content.filter((part) => part.type !== 'text' || part.text.trim() !== '');
  return filled.length > 0 ? filled : texts(['(no output)']);
}

/** Keeps the head and the tail of the text, and every image. */
export function clipContent(content: readonly Content[], maxChars: number): Content[] {
  const total = content.reduce((sum, part) => sum + (part.type === 'text' ? part.text.length : 0), 0);
  const notice = (count: number): string =>
    `\n[... ${count} characters left out. Show less: a summary, or a slice ...]\n`;
  const kept = total <= maxChars ? total : maxChars - notice(total).length;
  const headEnd = Math.ceil(kept / 2);
  const tailStart = total - (kept - headEnd);
  let offset = 0;
  return content.flatMap((part): Content[] => {
    if (part.type !== 'text') return [{ ...part }];
    const [head, tail] = [headEnd - offset, tailStart - offset];
    offset += part.text.length;
    const gap = head >= 0 && head < part.text.length ? notice(total - kept) : '';
    const text =
      kept === total
        ? part.text
        : sliceText(part.text, 0, Math.max(0, head)) + gap + sliceText(part.text, Math.max(0, tail));
    // Providers refuse half a surrogate pair, so it is shown as its escape.
    const wellFormed = text.replace(/\p{Cs}/gu, (half) => `\\u${half.charCodeAt(0).toString(16)}`);
    return text === '' && kept < total ? [] : [{ type: 'text', text: wellFormed }];
  });
}
