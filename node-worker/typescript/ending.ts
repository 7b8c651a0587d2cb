import { messageOf } from '../../src/core/errors.js';
import { TooLargeError } from '../../src/core/json/check.js';
import { encodeJson } from '../../src/core/json/codec.js';
import { Kind, packFrame } from '../../src/core/protocol/frames.js';
import type { FailMessage } from '../../src/core/protocol/messages.js';
import type { Run } from './run.js';

export function failFrame({ number }: Run, kind: string, message: string, denied = false): Buffer {
  return packFrame(Kind.fail, number, 0, encodeJson({ kind, message, denied } satisfies FailMessage));
}

export function returnFrame(run: Run, value: unknown): Buffer {
  try {
    const text = value === undefined ? '' : encodeJson(value, { maxBytes: run.request.maxOutputBytes });
    return packFrame(Kind.return, run.number, 0, text);
  } catch (error) {
    if (error instanceof TooLargeError) return failFrame(run, 'output-limit', '');
    return failFrame(run, 'invalid-output', `The returned value is not JSON: ${messageOf(error)}`);
  }
}

/** Notes on what a program set up and never did, so that it does not succeed in silence. */
export function noteFrames({ request: { compiled, keep }, showed }: Run, returned: boolean): Buffer[] {
  const names = compiled?.uncalled.filter((name) => name === 'main' || !(showed || returned || keep)) ?? [];
  return names.slice(0, 5).map((name) => {
    const note = `Note: ${name} was defined but never called. Add \`await ${name}(...)\`.`;
    return packFrame(Kind.note, 0, 0, encodeJson(note));
  });
}
