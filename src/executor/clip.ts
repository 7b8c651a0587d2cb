import type { Content } from '../core/content.js';
import { gapNotice, lengthBeforeGaps } from '../core/gap.js';
import { sliceText } from '../core/text.js';

/** Keeps the head and the tail of the text, and every image. */
export function clipContent(content: readonly Content[], maxChars: number): Content[] {
  const total = content.reduce((sum, part) => sum + (part.type === 'text' ? part.text.length : 0), 0);
  // The runtime may have left out the middle already.
  const whole =
    total <= maxChars
      ? total
      : content.reduce((sum, part) => sum + (part.type === 'text' ? lengthBeforeGaps(part.text) : 0), 0);
  const kept = total <= maxChars ? total : maxChars - gapNotice(whole).length;
  const headEnd = Math.ceil(kept / 2);
  const tailStart = total - (kept - headEnd);
  let offset = 0;
  return content.flatMap((part): Content[] => {
    if (part.type !== 'text') return [{ ...part }];
    const [head, tail] = [headEnd - offset, tailStart - offset];
    offset += part.text.length;
    const gap = head >= 0 && head < part.text.length ? gapNotice(whole - kept) : '';
    const text =
      kept === total
        ? part.text
        : sliceText(part.text, 0, Math.max(0, head)) + gap + sliceText(part.text, Math.max(0, tail));
    // Providers refuse half a surrogate pair, so it is shown as its escape.
    const wellFormed = text.replace(/\p{Cs}/gu, (half) => `\\u${half.charCodeAt(0).toString(16)}`);
    return text === '' && kept < total ? [] : [{ type: 'text', text: wellFormed }];
  });
}
