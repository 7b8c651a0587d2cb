import type { ErrorFacts, FrameFacts } from '../../core/protocol/facts.js';
import type { Spelling } from './spelling.js';

const MOST_FRAMES = 12;

/** A chain of errors, laid out as its language would, with the program's own frames alone. */
export function formatChain(chain: ErrorFacts[], spelling: Spelling): string {
  const parts = chain.map((error) => formatError(error, spelling));
  return (spelling.oldestFirst ? parts.reverse() : parts).join(spelling.chainSeparator);
}

function formatError(error: ErrorFacts, spelling: Spelling): string {
  const frames = formatFrames(error, spelling);
  const heading = frames.length > 0 ? spelling.tracebackHeading : [];
  if (error.syntax) frames.push(formatFrame(error.syntax, spelling));
  const summary = summarize(error, spelling);
  const members = (error.members ?? []).map((member) => formatError(member, spelling));
  if (error.omittedMembers) members.push(`[${error.omittedMembers} more errors]`);
  return [
    ...heading,
    ...(spelling.oldestFirst ? [...frames, summary] : [summary, ...frames.reverse()]),
    ...members.map((member) => member.replace(/^/gm, '  | ')),
  ].join('\n');
}

function summarize({ type, message, omittedChars, exitCode }: ErrorFacts, spelling: Spelling): string {
  const cut = omittedChars ? `... [${omittedChars} more characters]` : '';
  const text = exitCode === undefined ? message + cut : spelling.exit(exitCode);
  if (type === undefined) return `Uncaught ${text}`;
  return text ? `${type}: ${text}` : type;
}

/** The outermost first. Both ends of a deep stack matter: where the program began the work, and where it failed. */
function formatFrames({ frames, omittedFrames = 0 }: ErrorFacts, spelling: Spelling): string[] {
  const entries = mergeRepeats(frames).map((frame) => formatFrame(frame, spelling));
  const excess = Math.max(0, entries.length - MOST_FRAMES);
  if (excess + omittedFrames > 0) entries.splice(MOST_FRAMES / 2, excess, `  [${excess + omittedFrames} more frames]`);
  return entries;
}

function mergeRepeats(frames: FrameFacts[]): FrameFacts[] {
  const merged: FrameFacts[] = [];
  for (const frame of frames) {
    const last = merged.at(-1);
    if (last?.file === frame.file && last.line === frame.line && last.function === frame.function)
      last.count += frame.count;
    else merged.push({ ...frame });
  }
  return merged;
}

function formatFrame(frame: FrameFacts, spelling: Spelling): string {
  const lines = [`  ${spelling.frame(frame)}${frame.function ? `, in ${frame.function}` : ''}`];
  if (frame.source) lines.push(`    ${frame.source}`);
  // A callback with no name often shares its caller's line, and that is no recursion.
  if (frame.count > 1 && frame.function) lines.push(`  [${spelling.repeats(frame.count)}]`);
  return lines.join('\n');
}
