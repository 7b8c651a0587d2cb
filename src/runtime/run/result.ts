import type { Enforcement, PtcRunResult, RunFailure } from '../../core/runtime.js';
import { Refusal } from '../diagnostics/check.js';
import { excessFailure, overMemory } from '../failure.js';
import { linesOf } from './capture.js';
import type { Ending } from './ending.js';
import type { Run } from './run.js';

// With less room than this, a diagnostic would no longer say what went wrong.
const MIN_DIAGNOSTIC_BYTES = 100;
// A Node whose heap is full prints this and its native stack, and then aborts.
const HEAP_REPORT = '\n<--- Last few GCs --->';

/** What became of an owner's variables. `restarted`: earlier runs' are gone, and this run's remain. */
export type Variables = 'kept' | 'cleared' | 'restarted';

const STATE_LINES: Record<Variables, string> = {
  kept: 'Retained variables were kept.',
  cleared: 'Retained variables were cleared.',
  restarted: 'Retained variables were cleared before this run. Only those that it set remain.',
};

/** `variables` is undefined for a run without retained state. */
export function toResult(
  run: Run,
  ending: Ending,
  facts: { variables?: Variables; enforcement?: Enforcement },
): PtcRunResult {
  const { variables, enforcement } = facts;
  const result: PtcRunResult = run.capture.finish(run.attachments.images);
  if (run.attachments.files.length > 0) result.files = run.attachments.files;
  if (ending.value !== undefined) result.value = ending.value;
  const isOutOfMemory = ending.failure?.kind === 'worker-exit' && cutHeapReport(result);
  const failure = isOutOfMemory ? excessFailure(overMemory(run.settings)) : ending.failure;
  if (failure) {
    const state = variables ? `\n${STATE_LINES[variables]}` : '';
    result.error = { kind: failure.kind, message: fit(failure, run.capture.remainingBytes) + state };
  }
  if (ending.failure instanceof Refusal) result.refused = true;
  if (variables) result.state = variables === 'kept' ? 'kept' : 'cleared';
  result.sandbox = { mode: run.spec.sandboxPolicy.mode, denied: ending.denied ?? false };
  if (enforcement && ending.failure?.kind !== 'sandbox-unavailable') result.sandbox.enforcement = enforcement;
  return result;
}

/** Says whether the output ended in one. */
function cutHeapReport(result: PtcRunResult): boolean {
  const last = result.output.at(-1);
  if (last?.type !== 'text' || !last.text.includes(HEAP_REPORT)) return false;
  const text = last.text.slice(0, last.text.lastIndexOf(HEAP_REPORT));
  result.output = text === '' ? result.output.slice(0, -1) : result.output.with(-1, { type: 'text', text });
  result.logs = linesOf(result.output);
  return true;
}

/** A program's diagnostic shares the output limit. Its last lines matter as much as its first. */
function fit({ kind, message }: RunFailure, remainingBytes: number): string {
  const bytes = Buffer.from(message);
  const room = Math.max(remainingBytes, MIN_DIAGNOSTIC_BYTES);
  if (bytes.length <= room || (kind !== 'exception' && kind !== 'invalid-output')) return message;
  const half = Math.floor(room / 2) - 8;
  return `${bytes.subarray(0, half)} [...] ${bytes.subarray(-half)}`.replaceAll('\uFFFD', '');
}
