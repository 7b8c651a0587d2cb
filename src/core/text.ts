/** Orders by UTF-16 code unit. localeCompare varies by machine, and would move prompt bytes. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** A slice that splits no surrogate pair: providers refuse text with half of one. */
export function sliceText(text: string, start: number, end: number = text.length): string {
  const splits = (at: number): boolean => (text.codePointAt(at - 1) ?? 0) > 0xffff;
  return text.slice(splits(start) ? start + 1 : start, splits(end) ? end - 1 : end);
}

export function shorten(text: string, maxChars: number): string {
  return text.length <= maxChars ? text : `${sliceText(text, 0, maxChars)}...`;
}

export function isIdentifier(name: string): boolean {
  return /^[A-Za-z_][A-Za-z0-9_]*$/.test(name);
}
