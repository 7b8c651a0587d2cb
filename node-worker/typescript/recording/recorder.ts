// Lets a program take the same path when it is run again: the same clock, random numbers and timers.
// The host keeps each chunk of the recording, and sends them all back with a later pass.
import { performance } from 'node:perf_hooks';
import { Kind, packFrame } from '../../../src/core/protocol/frames.js';
import type { RunMessage } from '../../../src/core/protocol/messages.js';
import type { Realm } from '../realm/realm.js';
import { Clock, type Reading, replaceDates, replaceNodeClocks, replaceTemporal } from './clocks.js';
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
const wall = new Clock(Date.now, false);
// Another process's steady clock has another zero.
const steady = new Clock(performance.now.bind(performance), true);
const randomness = new Randomness();
// Until the first recorded run, nothing of Node's is replaced.
let hasReplaced = false;

/** Set during a run that is recorded. */
export let turns: Turns | undefined;

/** Set once a program with a workspace has been recorded. */
export let files: Files | undefined;
let isInitializer = false;

/** Returns a frame to send at once, if a file that earlier passes read has changed. */
export function startRecording({ recording, program, name }: RunMessage, realm: Realm | undefined): Buffer | undefined {
  if (recording === undefined) return undefined;
  const chunks = recording.chunks.map((chunk): Chunk => parse(chunk));
  if (realm) replaceInRealm(realm);
  else replaceInWorker();
  wall.start(chunks.flatMap((chunk) => chunk.wall));
  steady.start(chunks.flatMap((chunk) => chunk.steady));
  randomness.start(recording.seed, realm ? '' : program);
  turns = new Turns(
    chunks.flatMap(({ timers }) => timers),
    recording.replies,
  );
  isInitializer = name === 'initializer';
  // A program in a realm can reach no file.
  if (recording.folders.length > 0 && !realm) files ??= new Files(recording.folders);
  const isSame = files?.start(chunks.flatMap((chunk) => chunk.files ?? [])) ?? true;
  return isSame ? undefined : packFrame(Kind.recording);
}

function replaceInWorker(): void {
  if (hasReplaced) return;
  hasReplaced = true;
  replaceDates(globalThis, (value) => value, wall);
  replaceTemporal(wall);
  replaceNodeClocks(wall, steady);
  Math.random = () => randomness.fraction();
}

function replaceInRealm(realm: Realm): void {
  replaceDates(realm.global, (value) => realm.adopt(value), wall);
  realm.global.Math.random = realm.adopt(() => {
    // This runs Node's crypto, whose errors could lead out of the realm.
    realm.spend();
    return randomness.fraction();
  });
}

export function stopRecording(): void {
  wall.isRecording = steady.isRecording = false;
  randomness.start(undefined);
  turns = undefined;
  if (files) files.isRecording = false;
}

/** What is new. It goes ahead of any frame that it may have led to. */
export function takeRecording(): Buffer[] {
  if (turns === undefined) return [];
  const chunk: Chunk = {
    wall: wall.fresh.splice(0),
    steady: steady.fresh.splice(0),
    // An initializer may be another by the next pass, and would wait for timers that it never sets.
    timers: isInitializer ? [] : turns.fresh.splice(0),
    // What an initializer reads goes on record with the program after it.
    files: isInitializer ? undefined : files?.fresh.splice(0),
  };
  const isEmpty = chunk.wall.length + chunk.steady.length + chunk.timers.length === 0 && !chunk.files?.length;
  return isEmpty ? [] : [packFrame(Kind.recording, 0, 0, stringify(chunk))];
}
