import { encodeJson } from '../core/json/codec.js';
import { sliceText } from '../core/text.js';
import type { LoggedCall } from './call-log.js';

const HEADINGS = {
  declared: 'Completed (do not repeat)',
  possible: 'Ran',
  failed: 'Failed',
  unknown: 'Outcome unknown (check before repeating)',
  'never-started': 'Never started',
};
// A list that is past both keeps its first few calls and its last, which are where a retry picks up.
const MOST_LISTED = 20;
const MOST_CHARS = 2000;
const FIRST_LISTED = 4;
const LAST_LISTED = 8;
const HEAD_CHARS = 100;
const CHARS_BEFORE = 20;
const CHARS_AFTER = 40;
const MOST_DIFFERENCES = 5;

/** Lists the calls that may have effects, by what became of them. */
export function listEffects(entries: readonly LoggedCall[]): string[] {
  const groups = Object.entries(HEADINGS).map(([key, heading]) => {
    const calls = entries.filter(
      ({ summary: { status }, effects }) => effects !== 'none' && (status === 'completed' ? effects : status) === key,
    );
    const shown = fitsWhole(calls) ? calls : calls.toSpliced(FIRST_LISTED, calls.length - FIRST_LISTED - LAST_LISTED);
    return { heading, count: calls.length, texts: shown.map(spell) };
  });
  const all = groups.flatMap(({ texts }) => texts);
  const lines = groups.flatMap(({ heading, count, texts }) => {
    const shown = texts.map((text) => excerpt(text, all));
    if (count > texts.length) shown.splice(FIRST_LISTED, 0, `[${count - texts.length} more]`);
    return count === 0 ? [] : `- ${heading}, ${count}: ${shown.join(', ')}`;
  });
  return lines.length === 0 ? [] : ['Calls with effects:', ...lines];
}

/** Why a program that succeeded may still have the wrong idea of what its calls did. */
export function doubtAbout(entries: readonly LoggedCall[]): string | undefined {
  const any = (test: (entry: LoggedCall) => boolean): boolean =>
    entries.some((entry) => entry.effects !== 'none' && test(entry));
  const wasCut = ({ summary: { errorCode }, isCancelled, wasLeftRunning }: LoggedCall): boolean =>
    !isCancelled && (wasLeftRunning || errorCode === 'ABORTED_BEFORE_DISPATCH' || errorCode === 'ABORTED');
  if (any(wasCut)) return 'The program ended before all of its calls did.';
  if (any(({ summary }) => summary.status === 'unknown')) return 'A call may or may not have had its effect.';
  if (any(({ summary, isCancelled }) => isCancelled && summary.status !== 'never-started')) {
    return 'The program cancelled a call that had started, which does not undo it.';
  }
  if (any(({ summary, isOrphaned }) => isOrphaned && summary.status === 'completed')) {
    return 'A nested program failed after some of its calls had run.';
  }
  return undefined;
}

function fitsWhole(calls: readonly LoggedCall[]): boolean {
  let room = MOST_CHARS;
  for (const call of calls) {
    room -= spell(call).length;
    if (room < 0) return calls.length <= MOST_LISTED;
  }
  return true;
}

function spell({ summary, isShortened }: LoggedCall): string {
  return `${summary.name}(${isShortened ? summary.arguments : encodeJson(summary.arguments)})`;
}

/** A call's head, and the text around each point at which it first differs from another. */
function excerpt(text: string, others: readonly string[]): string {
  if (text.length <= HEAD_CHARS + CHARS_AFTER) return text;
  const differences = new Set(others.flatMap((other) => (other === text ? [] : firstDifference(text, other))));
  let shown = sliceText(text, 0, HEAD_CHARS);
  let end = HEAD_CHARS;
  for (const at of [...differences].sort((a, b) => a - b).slice(-MOST_DIFFERENCES)) {
    if (at + CHARS_AFTER / 2 <= end) continue;
    const start = Math.max(end, at - CHARS_BEFORE);
    shown += (start > end ? '...' : '') + sliceText(text, start, at + CHARS_AFTER);
    end = at + CHARS_AFTER;
  }
  return end < text.length ? `${shown}...)` : shown;
}

function firstDifference(a: string, b: string): number {
  let at = 0;
  for (const step of [4096, 1]) while (a.slice(at, at + step) === b.slice(at, at + step)) at += step;
  return at;
}
