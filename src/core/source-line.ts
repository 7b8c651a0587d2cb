export function describeLine(file: string, line: number, source: string, caller?: string): string {
  const text = source.split('\n')[line - 1]?.trim().slice(0, 200);
  return `  at ${file}, line ${line}${caller ? `, in ${caller}` : ''}${text ? `\n    ${text}` : ''}`;
}
