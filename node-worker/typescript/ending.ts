import { messageOf } from '../../src/core/errors.js';
import { TooLargeError } from '../../src/core/json/check.js';
import { encodeJson } from '../../src/core/json/codec.js';
import type { DroppedWork, FailMessage, NoteMessage } from '../../src/core/protocol/facts.js';
import { Kind, packFrame } from '../../src/core/protocol/frames.js';
import { findCause } from './causes.js';
import { inspect } from './output.js';
import { chainFacts } from './report.js';
import type { Run } from './run.js';

const MOST_NAMES = 50;

function failFrame({ number }: Run, facts: FailMessage): Buffer {
  return packFrame(Kind.fail, number, 0, encodeJson(facts));
}

function noteFrame(note: NoteMessage): Buffer {
  return packFrame(Kind.note, 0, 0, encodeJson(note));
}

export function exceptionFrame(run: Run, thrown: unknown, hasOpenCalls = false): Buffer {
  return failFrame(run, {
    kind: 'exception',
    chain: chainFacts(thrown, (error) => findCause(error, run, hasOpenCalls)),
  });
}

export function returnFrame(run: Run, value: unknown): Buffer {
  try {
    const text = value === undefined ? '' : encodeJson(value, { maxBytes: run.request.maxOutputBytes });
    return packFrame(Kind.return, run.number, 0, text);
  } catch (error) {
    if (run.request.lenient) return showInstead(run, value);
    if (error instanceof TooLargeError) return failFrame(run, { kind: 'output-limit' });
    return failFrame(run, { kind: 'invalid-output', fault: messageOf(error) });
  }
}

function showInstead(run: Run, value: unknown): Buffer {
  try {
    inspect(value);
    return packFrame(Kind.return, run.number);
  } catch (error) {
    return exceptionFrame(run, error);
  }
}

/** Notes on what a program set up and never did, so that it does not succeed in silence. */
export function noteFrames(run: Run, returned: boolean): Buffer[] {
  return [...uncalledFrames(run, returned), ...promiseFrames(run)];
}

function promiseFrames({ shownPromise, targets, request }: Run): Buffer[] {
  if (!shownPromise || ![...targets.keys()].some((space) => request.program.includes(space))) return [];
  return [noteFrame({ kind: 'shown-promise', ...shownPromise })];
}

function uncalledFrames({ request: { compiled, keep }, showed }: Run, returned: boolean): Buffer[] {
  const names = compiled?.uncalled.filter((name) => name === 'main' || !(showed || returned || keep)) ?? [];
  if (names.length === 0) return [];
  // Awaiting a call does no harm in JavaScript, whatever the function returns.
  const functions = names.slice(0, MOST_NAMES).map((name) => ({ name, isAsync: true }));
  return [noteFrame({ kind: 'uncalled-functions', functions })];
}

export function droppedFrames(work: DroppedWork[]): Buffer[] {
  return work.length === 0 ? [] : [noteFrame({ kind: 'dropped-work', work })];
}
