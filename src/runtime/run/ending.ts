import { decodeInOrder } from '../../core/json/key-order.js';
import type { JsonValue } from '../../core/json/value.js';
import { type Frame, Kind } from '../../core/protocol/frames.js';
import { describeFailure } from '../diagnostics/failures.js';
import type { Permissions } from '../diagnostics/hints.js';
import { describeNote } from '../diagnostics/notes.js';
import { readFailFacts, readNoteFacts } from '../diagnostics/read.js';
import type { Language } from '../diagnostics/spelling.js';
import type { Failure } from '../failure.js';

export interface Ending {
  value?: JsonValue;
  failure?: Failure;
  denied?: boolean;
  /** The worker died before it had read the program. */
  unread?: boolean;
}

/** Reads a `return` or `fail` frame. Throws on any other. */
export function readEnding({ kind, payload }: Frame, run: Permissions, language: Language): Ending {
  if (kind === Kind.return) return payload.length === 0 ? {} : { value: decodeInOrder(payload.toString()) };
  if (kind === Kind.fail) return describeFailure(readFailFacts(payload), run, language);
  throw new Error(`a message of kind ${kind} is not one that it may send`);
}

/** The line that a `note` frame adds to the output. */
export function readNote({ payload }: Frame): string {
  return describeNote(readNoteFacts(payload));
}
