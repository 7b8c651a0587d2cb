import { decodeJson } from '../../core/json/codec.js';
import { isRecord, type JsonValue } from '../../core/json/value.js';
import { type Frame, Kind } from '../../core/protocol/frames.js';
import { Failure } from '../failure.js';

export interface Ending {
  value?: JsonValue;
  failure?: Failure;
  denied?: boolean;
  /** The worker died before it had read the program. */
  unread?: boolean;
}

/** Reads a `return` or `fail` frame. Throws on any other. */
export function readEnding({ kind, payload }: Frame): Ending {
  if (kind === Kind.return) return payload.length === 0 ? {} : { value: decodeJson(payload.toString()) };
  const report = kind === Kind.fail ? decodeJson(payload.toString()) : undefined;
  if (isRecord(report) && typeof report.message === 'string') {
    if (report.kind === 'exception' || report.kind === 'invalid-output' || report.kind === 'output-limit') {
      return { failure: new Failure(report.kind, report.message), denied: report.denied === true };
    }
  }
  throw new Error(`a message of kind ${kind} is not one that it may send`);
}

/** The line that a `note` frame adds to the output. */
export function readNote({ payload }: Frame): string {
  return String(decodeJson(payload.toString()));
}
