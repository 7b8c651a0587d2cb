const OPENING_FENCE = /^\s*(`{3,}|~{3,})[\w+-]*\s*$/;

/**
 * A program as its author meant it: without a byte-order mark, with plain line ends, and out of
 * any Markdown fence around the whole of it. No line moves.
 */
export function cleanSource(program: string): string {
  const text = program.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  if (!/^[`~]/.test(text.trimStart())) return text;
  const lines = text.split('\n');
  const first = lines.findIndex((line) => line.trim() !== '');
  const last = lines.findLastIndex((line) => line.trim() !== '');
  const fence = OPENING_FENCE.exec(lines[first] as string)?.[1];
  if (fence === undefined || last === first || lines[last]?.trim() !== fence) return text;
  return lines.with(first, '').with(last, '').join('\n');
}
