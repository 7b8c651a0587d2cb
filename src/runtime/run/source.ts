import type { RunMessage } from '../../core/protocol/messages.js';
import type { Backend, ProgramFacts } from '../backends/types.js';
import { Failure } from '../failure.js';
import { hasEscapedLines } from './escaped-lines.js';

export type Program = Pick<RunMessage, 'program' | 'compiled' | 'name' | 'keep'>;

const ESCAPED_LINES =
  'SyntaxError: the whole program is on one line, with a literal \\n (a backslash and an n) for each line break. Nothing ran. Send it with real line breaks.';

/** What a worker is sent for some source. Throws a Failure if the backend finds that it does not parse. */
export function prepareProgram(source: string, facts: ProgramFacts, backend: Backend): Program {
  const program = cleanSource(source);
  if (hasEscapedLines(program, backend.name === 'node' ? 'typescript' : 'python')) {
    throw new Failure('exception', ESCAPED_LINES);
  }
  return { program, compiled: backend.compile?.(program, facts), name: facts.name, keep: facts.keep };
}

const OPENING_FENCE = /^\s*(`{3,}|~{3,})[\w+-]*\s*$/;

/**
 * A program as its author meant it: without a byte-order mark, with plain line ends, and out of
 * any Markdown fence around the whole of it. No line moves.
 */
function cleanSource(program: string): string {
  const text = program.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  if (!/^[`~]/.test(text.trimStart())) return text;
  const lines = text.split('\n');
  const first = lines.findIndex((line) => line.trim() !== '');
  const last = lines.findLastIndex((line) => line.trim() !== '');
  const fence = OPENING_FENCE.exec(lines[first] as string)?.[1];
  if (fence === undefined || last === first || lines[last]?.trim() !== fence) return text;
  return lines.with(first, '').with(last, '').join('\n');
}
