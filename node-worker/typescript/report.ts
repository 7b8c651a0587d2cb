import { inspect } from 'node:util';
import { codeOf } from '../../src/core/errors.js';
import { type Cause, type ErrorFacts, FACT_LIMITS, type FrameFacts } from '../../src/core/protocol/facts.js';
import { sliceText } from '../../src/core/text.js';
import { CallError } from './call-error.js';
import { locationsOf } from './stack.js';

type FindCause = (error: Error) => Cause | undefined;

const DENIALS: unknown[] = ['EACCES', 'EPERM', 'EXDEV', 'ERR_ACCESS_DENIED'];

/** The source of every program that has run here, by the name that stacks give it. */
export const sources = new Map<string, string>();

/** The failure of a program that exits with a code other than 0. */
export class Exit extends Error {
  override name = 'Exit';

  constructor(readonly exitCode: unknown) {
    super();
  }
}

/** The facts of what was thrown and of what caused it, for the host to word. It never throws. */
export function chainFacts(thrown: unknown, findCause: FindCause): ErrorFacts[] {
  try {
    return chainOf(thrown).map((link) => errorFacts(link, findCause, 0));
  } catch {
    return [{ message: 'value that cannot be read', frames: [] }];
  }
}

function chainOf(thrown: unknown): unknown[] {
  const links = [thrown];
  for (let link = thrown; link instanceof Error && links.length < FACT_LIMITS.errors; ) {
    link = link.cause;
    if (link === undefined || links.includes(link)) break;
    links.push(link);
  }
  return links;
}

function errorFacts(thrown: unknown, findCause: FindCause, depth: number): ErrorFacts {
  if (!(thrown instanceof Error))
    return { ...messageFacts(inspect(thrown, { depth: 3, maxArrayLength: 20 })), frames: [] };
  const facts: ErrorFacts = {
    type: String(thrown.name === 'Error' ? thrown.constructor.name : thrown.name),
    ...messageFacts(String(thrown.message ?? '')),
    frames: frameFacts(thrown),
  };
  // A tool's message and code tell of the host, and say nothing of this program or its sandbox.
  if (thrown instanceof CallError) return facts;
  if (thrown instanceof Exit) facts.exitCode = String(thrown.exitCode);
  if (thrown instanceof AggregateError && Array.isArray(thrown.errors)) {
    const sent = thrown.errors.slice(0, depth < FACT_LIMITS.groupDepth ? FACT_LIMITS.errors : 0);
    facts.members = Array.from(sent, (member) => errorFacts(member, findCause, depth + 1));
    facts.omittedMembers = thrown.errors.length - sent.length;
  }
  return { ...facts, denied: DENIALS.includes(codeOf(thrown)), cause: findCause(thrown) };
}

function messageFacts(text: string): Pick<ErrorFacts, 'message' | 'omittedChars'> {
  const message = sliceText(text, 0, FACT_LIMITS.messageChars);
  return { message, omittedChars: text.length - message.length };
}

function frameFacts(error: Error): FrameFacts[] {
  const frames = locationsOf(error).slice(0, FACT_LIMITS.frames);
  return frames.reverse().map(({ file, line, caller }) => {
    const source = sources.get(file)?.split('\n')[line - 1]?.trim() ?? '';
    return { file, line, function: caller, source: sliceText(source, 0, FACT_LIMITS.sourceChars), count: 1 };
  });
}
