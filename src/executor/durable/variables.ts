// Retained variables are never stored. An agent's history names the programs that made them, and
// a process that lacks them runs those programs again against their journals.
import { createHash } from 'node:crypto';
import { onAbort } from '../../core/async.js';
import { encodeJson } from '../../core/json/codec.js';
import { packValue, unpackValue } from '../../core/json/pack.js';
import type { PtcRunResult } from '../../core/runtime.js';
import { ProgramBindings } from '../bindings.js';
import { CallLog } from '../call-log.js';
import type { Run } from '../run.js';
import type { RunSetting } from '../setting.js';
import { type History, Records } from './entries.js';
import { GroupJournal } from './group-journal.js';
import { type ProgramJournal, watchReplay } from './program-journal.js';

const MAX_PROGRAMS = 100;
const MAX_BYTES = 32 * 2 ** 20;
const MAX_DURATION_MS = 600_000;
const GONE =
  'Note: the variables of earlier programs are gone, since their process ended and they could not be rebuilt.';
const CLEARED = 'Note: the variables were cleared while this program was paused, so later programs have none of them.';
const OVERTAKEN =
  'Note: this program had only the variables that it began with. Those of programs that ran during its pause are gone.';

/** An object's address and the path of a scratch folder differ in each worker, and say nothing of the variables. */
const PER_WORKER = /(?<= at )0x[\da-f]+(?=>)|polyptc-\w{6}[/\\]+[\da-f-]{36}/g;

/** The version of the history that each live environment holds, by its owner. */
const versions = new WeakMap<object, string>();

/** Gets a durable run ready to start, or to start again. Resolves to false if it cannot be run again. */
export async function prepareDurably(run: Run, journal: ProgramJournal, setting: RunSetting): Promise<boolean> {
  if (journal.started && !(journal.isRepeatable && isRepeatable(setting))) return false;
  const history = setting.stateOwner && (await restoreVariables(run, journal, setting).catch(journal.pass.fail));
  if (history === 'lost') return false;
  await journal.begin(isRepeatable(setting) && (history === undefined || history.programs !== undefined), history);
  return true;
}

/** Gives the environment the variables that the run starts with. Resolves to their history, or to `lost`. */
async function restoreVariables(
  run: Run,
  journal: ProgramJournal,
  setting: RunSetting,
): Promise<History | undefined | 'lost'> {
  const { ptcRuntime } = run.toolbox.ctx;
  const owner = setting.stateOwner as object;
  const stored = await journal.pass.setup.store.readHistory(run.agent.name, run.toolbox.name);
  const latest = stored && (unpackValue(stored) as History);
  const history = journal.started ? journal.started.history : latest;
  const isAlive = versions.has(owner) && (ptcRuntime.holdsState?.(owner) ?? true);
  if (latest && ![history?.version, run.id].includes(latest.version)) run.notes.push(OVERTAKEN);
  journal.outlivedVariables = history !== undefined && latest === undefined;
  if (journal.outlivedVariables) run.notes.push(CLEARED);
  if (isAlive && versions.get(owner) === history?.version) return history;
  await clear(run, owner);
  if (history && (await rebuild(run, journal, history, setting))) {
    versions.set(owner, history.version);
    return history;
  }
  run.signal.throwIfAborted();
  if (history) await clear(run, owner);
  if (journal.started) return history && 'lost';
  if (history || isAlive) run.notes.push(GONE);
  return undefined;
}

/** Adds a program that has ended to its agent's history. */
export async function recordVariables(
  run: Run,
  journal: ProgramJournal,
  owner: object,
  result: PtcRunResult,
): Promise<void> {
  const { pass, calls, started } = journal;
  const { store, lease, config } = pass.setup;
  const { name } = run.toolbox;
  if (journal.outlivedVariables) await clear(run, owner);
  if (journal.outlivedVariables || !(run.toolbox.ctx.ptcRuntime.holdsState?.(owner) ?? result.state !== 'cleared')) {
    versions.delete(owner);
    return store.deleteHistories(run.agent.name, name);
  }
  const before = result.state === 'cleared' ? undefined : started?.history;
  const programs = [...(before?.programs ?? []), { batchId: lease.key.id, path: calls.path }];
  const bytes = (before?.bytes ?? 0) + calls.bytes;
  const durationMs = (before?.durationMs ?? 0) + performance.now() - run.submittedAt;
  const fits = programs.length <= MAX_PROGRAMS && bytes <= MAX_BYTES && durationMs <= MAX_DURATION_MS;
  const repeats = journal.isRepeatable && run.stopReason === undefined && fits && calls.fingerprint !== '';
  const history: History = { version: run.id, programs: repeats ? programs : undefined, bytes, durationMs };
  versions.set(owner, run.id);
  pass.journal.add({ kind: 'finished', path: calls.path, digest: digestOf(result), fingerprint: calls.fingerprint });
  await pass.journal.flush();
  // It outlasts the journals that it names, so that the model is told when those are gone.
  await store.writeHistory(run.agent.name, name, packValue(history), 2 * config.keepMs + config.pauseTimeoutMs);
}

function clear({ toolbox }: Run, owner: object): Promise<void> {
  versions.delete(owner);
  return toolbox.ctx.ptcRuntime.release(owner);
}

async function rebuild(
  run: Run,
  { pass }: ProgramJournal,
  { programs, version }: History,
  setting: RunSetting,
): Promise<boolean> {
  if (programs === undefined || !isRepeatable(setting)) return false;
  let last: string | undefined;
  for (const { batchId: id, path } of programs) {
    const records = new Records(await pass.setup.store.pages({ agent: run.agent.name, id }));
    const { program } = records.group(path);
    // Once a batch is deleted, its id may be that of another.
    if (last !== undefined && program?.history?.version !== last) return false;
    if (!(await repeat(run, records, path, setting))) return false;
    last = program?.runId;
  }
  return last === version;
}

/** Runs a finished program again, with no tool called, and says whether it gave the same calls, output and variables. */
async function repeat(run: Run, records: Records, path: string, setting: RunSetting): Promise<boolean> {
  const { program, digest, fingerprint } = records.group(path);
  if (program === undefined || digest === undefined) return false;
  const { ptcRuntime } = run.toolbox.ctx;
  const stop = new AbortController();
  const calls = new GroupJournal(records, path, undefined, () => stop.abort());
  const bindings = new ProgramBindings(run, new CallLog(), calls);
  const stopListening = onAbort(run.signal, () => stop.abort());
  const request = { program: program.code, timeoutMs: program.timeoutMs, bindings: bindings.namespaces };
  const result = await ptcRuntime
    .run(ptcRuntime.resolve({ ...setting, ...request, signal: stop.signal }), {
      ...bindings.observer,
      recording: calls.recording(program.seed),
      started: (control) => watchReplay(calls, control).then((isStuck) => isStuck && stop.abort()),
    })
    .finally(stopListening);
  const isSame = digestOf(result) === digest && (fingerprint === undefined || calls.fingerprint === fingerprint);
  return !stop.signal.aborted && calls.replay.hasCaughtUp && isSame;
}

/** Whether a program can change nothing by itself, and so may be run twice. A runtime with no sandbox cannot promise that. */
function isRepeatable({ sandboxPolicy }: RunSetting): boolean {
  return sandboxPolicy?.mode === 'read-only' && !sandboxPolicy.network;
}

function digestOf({ logs, notes = [], value, error }: PtcRunResult): string {
  const printed = logs.filter((line) => !notes.includes(line));
  const text = JSON.stringify([printed, error?.kind]) + (value === undefined ? '' : encodeJson(value));
  return createHash('sha256').update(text.replace(PER_WORKER, '')).digest('base64url');
}
