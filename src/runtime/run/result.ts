import type { Enforcement, PtcRunResult, RunFailure } from '../../core/runtime.js';
import { Failure } from '../failure.js';
import type { Settings } from '../options.js';
import type { Ending } from './ending.js';
import type { RunState } from './exchange.js';

// With less room than this, a diagnostic would no longer say what went wrong.
const MIN_DIAGNOSTIC_BYTES = 100;

export function outputLimit({ maxOutputBytes }: Settings): Failure {
  return new Failure(
    'output-limit',
    `The program's output passed the limit of ${maxOutputBytes} bytes. Show a summary, or a slice.`,
  );
}

/** `kept` is undefined for a run without retained state. */
export function toResult(
  run: RunState,
  ending: Ending,
  facts: { kept?: boolean; enforcement?: Enforcement },
): PtcRunResult {
  const { kept, enforcement } = facts;
  const result: PtcRunResult = run.capture.finish();
  if (ending.value !== undefined) result.value = ending.value;
  if (ending.failure) {
    const state = kept === undefined ? '' : `\nRetained variables were ${kept ? 'kept' : 'cleared'}.`;
    result.error = { kind: ending.failure.kind, message: fit(ending.failure, run.capture.remainingBytes) + state };
  }
  result.sandbox = { mode: run.spec.sandboxPolicy.mode, denied: ending.denied ?? false };
  if (enforcement && ending.failure?.kind !== 'sandbox-unavailable') result.sandbox.enforcement = enforcement;
  return result;
}

/** A program's diagnostic shares the output limit. Its last lines matter as much as its first. */
function fit({ kind, message }: RunFailure, remainingBytes: number): string {
  const bytes = Buffer.from(message);
  const room = Math.max(remainingBytes, MIN_DIAGNOSTIC_BYTES);
  if (bytes.length <= room || (kind !== 'exception' && kind !== 'invalid-output')) return message;
  const half = Math.floor(room / 2) - 8;
  return `${bytes.subarray(0, half)} [...] ${bytes.subarray(-half)}`.replaceAll('\uFFFD', '');
}
