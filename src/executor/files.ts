import { isUtf8 } from 'node:buffer';
import { isDeepStrictEqual } from 'node:util';
import { isUint8Array } from 'node:util/types';
import { isToolImage, ToolImage } from '../core/binding-values.js';
import { textOf } from '../core/content.js';
import { messageOf } from '../core/errors.js';
import { safeName, uniqueName } from '../core/file-names.js';
import { imageExtension, readImageFormat } from '../core/image-format.js';
import { lazyRequire } from '../core/package.js';
import type { AttachedFile, PtcRunResult } from '../core/runtime.js';
import type { Call } from './calls/call.js';
import { failure, type Outcome, renderValue, toContent } from './calls/outcome.js';
import { applyOutputPolicy } from './calls/output-policy.js';
import { ATTACH, fileCallId, seekFilePermissions } from './file-permission.js';
import type { Hooks, ToolCall } from './hooks.js';
import { holdImages } from './images.js';
import type { RunFile } from './results.js';
import type { Run } from './run.js';

const MOST_LISTED = 20;

/**
 * Decides what the user gets of a run: what it attached, and the images that no model would take. Each file passes
 * the rules for a call and for its output, and goes to `run.files`. Resolves to the result without those images.
 */
export async function handOver(run: Run, result: PtcRunResult): Promise<PtcRunResult> {
  if (run.caller.pass?.isAbandoned) return result;
  const names = new Set(run.files.map(({ name }) => name.toLowerCase()));
  const offered = distinct(result.files ?? []).map(({ name, data }) => ({
    name: uniqueName(safeName(name), names),
    data,
  }));
  const nameOf = new Map<string, string>();
  const output = holdImages(result.output, ({ mimeType, data }) => {
    const name = nameOf.get(data) ?? uniqueName(`image-${nameOf.size + 1}.${imageExtension(mimeType)}`, names);
    if (!nameOf.has(data)) offered.push({ name, data: new Uint8Array(Buffer.from(data, 'base64')) });
    nameOf.set(data, name);
    return name;
  });
  const withheld: string[] = [];
  const refusals = await seekFilePermissions(
    run,
    offered.map(({ name }) => name),
  );
  for (const [index, file] of offered.entries()) {
    const ruled = refusals[index] ?? (await ruleOn(run, file, index));
    if (typeof ruled === 'string') withheld.push(`${file.name} (${ruled})`);
    else run.files.push({ name: file.name, mimeType: typeOf(file.name, ruled), data: ruled });
  }
  if (run.files.length > 0) run.notes.push(`Files for the user: ${listSome(run.files.map(describeFile))}.`);
  if (withheld.length > 0) run.notes.push(`Files that were withheld from the user: ${listSome(withheld)}.`);
  return { ...result, output };
}

/** What the programs that a call's tool ran hand to the user. */
export function filesOf({ programs, recordedFiles }: Call): RunFile[] {
  return recordedFiles ?? programs.flatMap((program) => program.files);
}

/** Adds those to the files of the run that made the call. */
export function adoptFiles(files: RunFile[], call: Call): void {
  if (call.programs.length === 0 && call.recordedFiles === undefined) return;
  const names = new Set(files.map(({ name }) => name.toLowerCase()));
  for (const file of filesOf(call)) files.push({ ...file, name: uniqueName(file.name, names) });
}

/** A policy that changes a program's result withholds its files too, and the model must not think otherwise. */
export function withholdFiles(call: Call, original: Outcome, ruled: Outcome): Outcome {
  const files = filesOf(call);
  const isCopy = ruled.error?.code === original.error?.code && isDeepStrictEqual(ruled.content(), original.content());
  if (files.length === 0 || isCopy) return ruled;
  for (const program of call.programs) program.files.length = 0;
  if (ruled.error?.code === 'OUTPUT_BLOCKED') return ruled;
  return {
    ...ruled,
    content: () => [...ruled.content(), ...toContent("The program's files were withheld from the user.")],
  };
}

function distinct(files: readonly AttachedFile[]): AttachedFile[] {
  const same = (a: AttachedFile, b: AttachedFile): boolean => a.name === b.name && Buffer.compare(a.data, b.data) === 0;
  return files.filter((file, index) => files.findIndex((other) => other === file || same(file, other)) === index);
}

function typeOf(name: string, data: Uint8Array): string {
  const { lookup } = lazyRequire('mime-types') as { lookup(name: string): string | false };
  return readImageFormat(data)?.mimeType ?? (lookup(name) || 'application/octet-stream');
}

function describeFile({ name, data }: RunFile): string {
  return `${name} (${data.length} bytes)`;
}

function listSome(items: string[]): string {
  return (
    items.slice(0, MOST_LISTED).join(', ') +
    (items.length > MOST_LISTED ? ` and ${items.length - MOST_LISTED} more` : '')
  );
}

/** To a policy, a file is the result of a call of `attach`. Resolves to the bytes that passed, or to why none did. */
async function ruleOn(run: Run, { name, data }: AttachedFile, index: number): Promise<Uint8Array | string> {
  const { hooks, agentId: agent, locals } = run.caller;
  const policies = hooks.flatMap((holder) => holder.outputPolicy?.bind(holder) ?? []);
  if (policies.length === 0) return data;
  const call: ToolCall = Object.freeze({
    callId: fileCallId(run, index),
    parentCallId: run.callId,
    name: ATTACH.name,
    arguments: Object.freeze({ name }),
    agent,
    locals,
    signal: run.signal,
  });
  const original = outcomeOf(readable(data));
  let outcome = original;
  for (const policy of policies) {
    outcome = await applyOutputPolicy(ignoringCopies(policy), call, outcome, outcomeOf).catch((error) =>
      failure('OUTPUT_BLOCKED', `the output policy failed: ${messageOf(error)}`),
    );
    if (outcome.error) return outcome.error.message;
  }
  const { value } = outcome;
  if (outcome === original) return data;
  if (isUint8Array(value)) return value;
  if (isToolImage(value)) return new Uint8Array(Buffer.from(value.data, 'base64'));
  return typeof value === 'string' ? new TextEncoder().encode(value) : 'the output policy gave neither text nor bytes';
}

/** Text is given as text, so that a policy which was written for tools' results covers it too. */
function readable(data: Uint8Array): unknown {
  const format = readImageFormat(data);
  if (format) return new ToolImage({ mimeType: format.mimeType, data });
  return isUtf8(data) ? Buffer.from(data).toString() : data;
}

function outcomeOf(value: unknown): Outcome {
  const content = renderValue(value);
  return { value, content: () => content };
}

/** A policy that rewrites all content, and finds nothing to change, has passed the file. */
function ignoringCopies(policy: NonNullable<Hooks['outputPolicy']>): NonNullable<Hooks['outputPolicy']> {
  return async (call, output) => {
    const decision = await policy(call, output);
    const isCopy = [output.content, textOf(output.content)].some((content) => isDeepStrictEqual(decision, { content }));
    return isCopy && !isToolImage(output.value) ? undefined : decision;
  };
}
