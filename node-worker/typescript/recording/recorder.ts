// Lets a program take the same path when it is run again: the same clock, random numbers and timers.
// The host keeps each chunk of the recording, and sends them all back with a later pass.
import { Kind, packFrame } from '../../../src/core/protocol/frames.js';
import type { RunMessage } from '../../../src/core/protocol/messages.js';
import { type Reading, replaceClocks } from './clocks.js';
import { type FileReading, Files } from './files.js';
import { Randomness } from './randomness.js';
import { type Firing, Turns } from './turns.js';

interface Chunk {
  wall: Reading[];
  steady: Reading[];
  timers: Firing[];
  files?: FileReading[];
}

const { parse, stringify } = JSON;
// Until the first recorded run, nothing of Node's is replaced.
let sources: (ReturnType<typeof replaceClocks> & { randomness: Randomness }) | undefined;

/** Set during a run that is recorded. */
export let turns: Turns | undefined;

/** Set once a program with a workspace has been recorded. */
export let files: Files | undefined;
let isInitializer = false;

/** Returns a frame to send at once, if a file that earlier passes read has changed. */
export function startRecording({ recording, program, name, reuse }: RunMessage): Buffer | undefined {
  if (recording === undefined) return undefined;
  const chunks = recording.chunks.map((chunk): Chunk => parse(chunk));
  sources ??= { ...replaceClocks(), randomness: new Randomness() };
  sources.wall.start(chunks.flatMap(({ wall }) => wall));
  sources.steady.start(chunks.flatMap(({ steady }) => steady));
  sources.randomness.start(recording.seed, program);
  turns = new Turns(
    chunks.flatMap(({ timers }) => timers),
    recording.replies,
  );
  isInitializer = name === 'initializer';
  // A program in a realm can reach no file.
  if (recording.folders.length > 0 && !reuse) files ??= new Files(recording.folders);
  const isSame = files?.start(chunks.flatMap((chunk) => chunk.files ?? [])) ?? true;
  return isSame ? undefined : packFrame(Kind.recording);
}

export function stopRecording(): void {
  if (sources === undefined) return;
  sources.wall.isRecording = sources.steady.isRecording = false;
  sources.randomness.start(undefined);
  turns = undefined;
  if (files) files.isRecording = false;
}

/** What is new. It goes ahead of any frame that it may have led to. */
export function takeRecording(): Buffer[] {
  if (sources === undefined || turns === undefined) return [];
  const chunk: Chunk = {
    wall: sources.wall.fresh.splice(0),
    steady: sources.steady.fresh.splice(0),
    // An initializer may be another by the next pass, and would wait for timers that it never sets.
    timers: isInitializer ? [] : turns.fresh.splice(0),
    // What an initializer reads goes on record with the program after it.
    files: isInitializer ? undefined : files?.fresh.splice(0),
  };
  const isEmpty = chunk.wall.length + chunk.steady.length + chunk.timers.length === 0 && !chunk.files?.length;
  return isEmpty ? [] : [packFrame(Kind.recording, 0, 0, stringify(chunk))];
}
