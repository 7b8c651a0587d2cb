import { relative, sep } from 'node:path';
import type { Frame } from '../../core/protocol/frames.js';
import type { RunMessage } from '../../core/protocol/messages.js';
import type { ResolvedSpec } from '../resolve.js';
import type { Run } from './run.js';

// A worker keeps its recording small, so only a forged one comes near this.
const MAX_BYTES = 64 * 2 ** 20;
// This goes before an initializer's chunks, to tell them from the program's.
const OF_INITIALIZER = '!';

/** One program's share of its run's recording. An initializer has random numbers and clock readings of its own. */
export function recordingFor(
  run: Run,
  isInitializer: boolean,
): { sent: RunMessage['recording']; receive(frame: Frame): void } {
  const recording = run.caller.observer?.recording;
  let bytes = 0;

  function receive({ target, payload: chunk }: Frame): void {
    bytes += chunk.length;
    if (recording === undefined || bytes > MAX_BYTES) throw new Error('it sent more of a recording than it may');
    if (target === 1) run.tell(() => recording.fingerprint(chunk.toString()));
    else if (chunk.length === 0) run.tell(() => recording.outdated());
    else run.tell(() => recording.append(`${isInitializer ? OF_INITIALIZER : ''}${chunk}`));
  }

  if (recording === undefined) return { sent: undefined, receive };
  const { seed, replies } = recording;
  const chunks = recording.chunks.filter((chunk) => chunk.startsWith(OF_INITIALIZER) === isInitializer);
  const folders = foldersOf(run.spec);
  const sent = isInitializer
    ? { seed: `${seed}/initializer`, chunks: chunks.map((chunk) => chunk.slice(1)), replies: 0, folders }
    : { seed, chunks, replies: replies - run.callCount, folders };
  return { sent, receive };
}

/** Relative, since Pyodide on Windows spells paths in its own way. */
function foldersOf({ cwd, sandboxPolicy: { workspaceRoot }, links = {} }: ResolvedSpec): string[] {
  if (cwd === undefined || workspaceRoot === undefined) return [];
  return [workspaceRoot, ...Object.keys(links)].map((folder) => relative(cwd, folder).replaceAll(sep, '/') || '.');
}
