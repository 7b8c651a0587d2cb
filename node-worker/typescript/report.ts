import { inspect } from 'node:util';
import { codeOf } from '../../src/core/errors.js';
import { describeLine } from '../../src/core/source-line.js';
import { shorten } from '../../src/core/text.js';
import { locationsOf } from './stack.js';

const MOST_LINKS = 4;
const MOST_FRAMES = 8;
const MOST_CHARS = 4000;
const DENIALS: unknown[] = ['EACCES', 'EPERM', 'EXDEV', 'ERR_ACCESS_DENIED'];

/** The source of every program that has run here, by the name that stacks give it. */
export const sources = new Map<string, string>();

/** A short account of what was thrown, with the program's own frames. It never throws. */
export function explain(thrown: unknown, hintFor: (error: Error) => string | undefined): string {
  try {
    const links = chainOf(thrown);
    const hint = links.map((link) => link instanceof Error && hintFor(link)).findLast(Boolean);
    return links.map((link) => describe(link)).join('\nCaused by: ') + (hint ? `\nHint: ${hint}` : '');
  } catch {
    return 'The program threw a value that cannot be read.';
  }
}

export function isDenial(thrown: unknown): boolean {
  try {
    return chainOf(thrown).some((link) => DENIALS.includes(codeOf(link)));
  } catch {
    return false;
  }
}

function chainOf(thrown: unknown): unknown[] {
  const links = [thrown];
  for (let link = thrown; link instanceof Error && links.length < MOST_LINKS; ) {
    link = link.cause;
    if (link === undefined || links.includes(link)) break;
    links.push(link);
  }
  return links;
}

function describe(thrown: unknown, nested = false): string {
  if (!(thrown instanceof Error))
    return `Uncaught ${shorten(inspect(thrown, { depth: 3, maxArrayLength: 20 }), MOST_CHARS)}`;
  const name = thrown.name === 'Error' ? thrown.constructor.name : thrown.name;
  const members = thrown instanceof AggregateError && !nested ? thrown.errors.slice(0, MOST_LINKS) : [];
  return [
    shorten(thrown.message ? `${name}: ${thrown.message}` : name, MOST_CHARS),
    ...frames(thrown),
    ...members.map((member) => describe(member, true).replace(/^/gm, '  | ')),
  ].join('\n');
}

function frames(error: Error): string[] {
  const all = locationsOf(error).map(({ file, line, caller }) =>
    describeLine(file, line, sources.get(file) ?? '', caller),
  );
  return all.filter((frame, index) => frame !== all[index - 1]).slice(0, MOST_FRAMES);
}
