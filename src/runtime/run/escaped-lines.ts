import type { Language } from '../diagnostics/spelling.js';

const QUOTED = String.raw`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`;
// Each finds strings, comments and `\n`. In TypeScript a slash or a backtick may open text that is hard to skip.
const TOKENS: Record<Language, RegExp> = {
  python: new RegExp(String.raw`"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|${QUOTED}|#.*|\\n|["']`, 'g'),
  typescript: new RegExp(String.raw`${QUOTED}|(?:^#!|//).*|/\*.*?\*/|\\n|["'/\x60]`, 'g'),
};
const FENCE = /^(`{3}|~{3})[\w+-]*\\n/;
const CODE_AFTER_BREAK =
  /\\n(?: |\\t)*(?:(?:print|inspect|console\.\w+)\(|(?:\w+ = |(?:const|let) \w+ = )?await \w|return \w+$)/;

/**
 * Whether a whole program is on one line, with a backslash and an `n` for each line break. A comment then
 * swallows all that follows it, so the program could succeed and do nothing.
 */
export function hasEscapedLines(program: string, language: Language): boolean {
  const line = program.trim();
  if (line.includes('\n') || !line.includes('\\n')) return false;
  if (FENCE.test(line)) return true;
  for (const { 0: token, index } of line.matchAll(TOKENS[language])) {
    if (token === '\\n') return true;
    if (/^(#|\/\/)/.test(token)) return index === 0 ? /\\n\s*\S/.test(token) : CODE_AFTER_BREAK.test(token);
    // An open brace may be that of an f-string, inside which quotes nest.
    if (token.length === 1 || token.lastIndexOf('{') > token.lastIndexOf('}')) return false;
  }
  return false;
}
