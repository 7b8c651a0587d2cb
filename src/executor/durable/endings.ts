// How a call's end is written to the journal, and read back from it.
import { messageOf } from '../../core/errors.js';
import { encodeJson } from '../../core/json/codec.js';
import { packValue, unpackValue } from '../../core/json/pack.js';
import type { JsonValue } from '../../core/json/value.js';
import { type LoggedCall, nestedLog } from '../call-log.js';
import { toResult } from '../call-result.js';
import type { Call } from '../calls/call.js';
import type { Outcome } from '../calls/outcome.js';
import { filesOf } from '../files.js';
import type { CallResult, RunFile } from '../results.js';
import type { Ended, RecordedCall, Records } from './entries.js';

export function toEnded(call: Call, outcome: Outcome, keepsValue: boolean): Ended {
  const { path, status, contexts, concluded, group, programs } = call;
  const { error, errorData, value } = outcome;
  const ended: Ended = { kind: 'ended', path, status, error };
  if (contexts.length > 0) ended.contexts = contexts;
  if (call.notes) ended.notes = call.notes;
  if (concluded) ended.concluded = true;
  if (group.run === undefined)
    return { ...ended, result: packSummaries(toResult(call.id, outcome, call, group.caller)) };
  if (programs.length > 0) ended.nested = packSummaries(nestedLog(call));
  if (filesOf(call).length > 0) ended.files = packValue(filesOf(call));
  if (errorData !== undefined) ended.errorData = packValue(errorData);
  try {
    if (keepsValue && !error) ended.value = packValue(value);
  } catch (fault) {
    const message = `${call.tool.name} ran, but its result cannot reach the program: ${messageOf(fault)}`;
    ended.error = { code: 'INVALID_TOOL_OUTPUT', message };
  }
  const secrets = secretsIn(ended, call);
  if (secrets.length > 0) ended.secrets = secrets;
  return ended;
}

function secretsIn({ value, error, errorData }: Ended, { tool, startedAt = Infinity }: Call): string[] {
  const used = tool.origin?.secretsSince?.(startedAt) ?? [];
  if (used.length === 0) return used;
  const held = Buffer.concat([value ?? [], errorData ?? [], Buffer.from(JSON.stringify(error ?? ''))].flat());
  return used.filter((secret) => held.includes(JSON.stringify(secret).slice(1, -1)));
}

/** Gives a call all that its recorded twin ended with. */
export function restoreEnded(call: Call, { status, value, error, errorData, ...rest }: Ended): Outcome {
  call.status = status;
  if (rest.secrets) for (const registry of call.group.caller.registries) registry.recallSecrets(rest.secrets);
  call.concluded = rest.concluded ?? false;
  call.contexts.push(...(rest.contexts ?? []));
  call.recordedLog = rest.nested && (unpackValue(rest.nested) as LoggedCall[]);
  call.recordedFiles = rest.files && (unpackValue(rest.files) as RunFile[]);
  call.recordedResult = rest.result && (unpackValue(rest.result) as CallResult);
  return {
    value: value && unpackValue(value),
    error,
    errorData: errorData && (unpackValue(errorData) as JsonValue),
    content: () => [],
  };
}

/** The log of a recorded call that this pass never came to, after that of its programs. */
export function recordedLog(call: RecordedCall, records: Records, parentCallId: string): LoggedCall[] {
  const { made, isStarted, ended, index } = call;
  const id = `${parentCallId}:ptc:${index + 1}`;
  const status = ended?.status ?? (isStarted ? 'unknown' : 'never-started');
  const summary = { id, name: made.name, arguments: unpackValue(made.args), status, errorCode: ended?.error?.code };
  const flags = { effects: made.effects, isShortened: false, isCancelled: false, isOrphaned: false };
  return [...nestedRecordedLog(call, records, id), { summary: { ...summary, durationMs: 0 }, ...flags }];
}

export function nestedRecordedLog({ made }: RecordedCall, records: Records, callId: string): LoggedCall[] {
  return records
    .programsOf(made.path)
    .flatMap(({ calls }) => calls.flatMap((call) => recordedLog(call, records, callId)));
}

/** An argument or a value may be nested as deep as JSON allows by itself. Inside a summary, it is then kept as text. */
export function packSummaries(summaries: unknown): Uint8Array {
  try {
    return packValue(summaries);
  } catch {
    return packValue(flatten(summaries));
  }
}

function flatten(part: unknown): unknown {
  if (Array.isArray(part)) return part.map(flatten);
  if (typeof part !== 'object' || part === null || part instanceof Uint8Array) return part;
  const isDeep = (key: string, child: unknown): boolean => ['arguments', 'value'].includes(key) && child !== undefined;
  return Object.fromEntries(
    Object.entries(part).map(([key, child]) => [key, isDeep(key, child) ? encodeJson(child) : flatten(child)]),
  );
}
