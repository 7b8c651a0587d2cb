import { codeOf, messageOf } from '../../core/errors.js';
import { FACT_LIMITS } from '../../core/protocol/facts.js';
import { sliceText } from '../../core/text.js';
import { declareAsync } from './hints.js';
import { SPELLINGS } from './spelling.js';
import { formatChain } from './traceback.js';

/** Words what the TypeScript compiler threw for the program that tracebacks call `name`. */
export function describeCompileError(error: unknown, program: string, name: string): string {
  if (codeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT' || error instanceof RangeError) {
    return 'SyntaxError: the program is too long or too deeply nested to parse. Split it.';
  }
  const line = (error as { loc?: { line: number } }).loc?.line;
  const source = sliceText(program.split('\n')[(line ?? 0) - 1]?.trim() ?? '', 0, FACT_LIMITS.sourceChars);
  const syntax = line === undefined ? undefined : { file: `<${name}>`, line, source, count: 1 };
  const message = messageOf(error).replace(/ \(\d+:\d+\)$/, '');
  const hint = message.includes("'await' outside") ? `\nHint: ${declareAsync(SPELLINGS.typescript)}` : '';
  return formatChain([{ type: 'SyntaxError', message, frames: [], syntax }], SPELLINGS.typescript) + hint;
}
