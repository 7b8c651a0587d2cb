const NOTICES = /\n\[\.\.\. (\d{1,15}) characters left out\. Show less: a summary, or a slice \.\.\.\]\n/g;

/** What stands between the head and the tail of text that was too long. */
export function gapNotice(count: number): string {
  return `\n[... ${count} characters left out. Show less: a summary, or a slice ...]\n`;
}

/** How long a text was before any gap was made in it. */
export function lengthBeforeGaps(text: string): number {
  let length = text.length;
  for (const [notice, count] of text.matchAll(NOTICES)) length += Number(count) - notice.length;
  return length;
}
