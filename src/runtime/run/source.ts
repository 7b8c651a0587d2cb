import type { RunMessage } from '../../core/protocol/messages.js';
import type { Backend, ProgramFacts } from '../backends/types.js';
import { Failure } from '../failure.js';
import { hasEscapedLines } from './escaped-lines.js';

export type Program = Pick<RunMessage, 'program' | 'compiled' | 'name' | 'keep' | 'reuse'>;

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
  // Over a million line ends, this takes a third of the time that `replace` does.
  const text = program
    .replace(/^\uFEFF/, '')
    .split('\r\n')
    .join('\n')
    .split('\r')
    .join('\n');
  const body = text.trim();
  if (!/^[`~]/.test(body)) return text;
  const [firstEnd, lastStart] = [body.indexOf('\n'), body.lastIndexOf('\n') + 1];
  const fence = OPENING_FENCE.exec(body.slice(0, firstEnd))?.[1];
  if (fence === undefined || firstEnd < 0 || body.slice(lastStart).trim() !== fence) return text;
  return text.slice(0, text.indexOf(fence)) + body.slice(firstEnd, lastStart);
}
