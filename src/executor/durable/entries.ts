// A batch's journal is a list of these entries. They are part of the store's format.
//
// A path names a call or a program by its position: `-0` is the model's first call, `-0-0` is the first
// program that it ran, and `-0-0-2` is that program's third call.
import { unpackValue } from '../../core/json/pack.js';
import type { AdditionalContext, CallError } from '../../types.js';
import type { LoggedCall } from '../call-log.js';
import type { CallStatus } from '../results.js';

export interface Made {
  kind: 'made';
  path: string;
  name: string;
  isRaw?: boolean;
  /** It reads a source's resources for `sdk`, so the program gets no reply of its own to it. */
  isIndirect?: boolean;
  args: Uint8Array;
  effects: LoggedCall['effects'];
}

/** Bytes are packed values. All of it has passed output policy. */
export interface Ended {
  kind: 'ended';
  path: string;
  status: CallStatus;
  value?: Uint8Array;
  error?: CallError;
  errorData?: Uint8Array;
  /** Its source's credentials that the value or the error holds. */
  secrets?: string[];
  /** The `CallResult`, for one of the model's own calls. */
  result?: Uint8Array;
  /** The logs of the programs that it ran. */
  nested?: Uint8Array;
  /** The files that those programs handed to the user. */
  files?: Uint8Array;
  contexts?: AdditionalContext[];
  notes?: string[];
  concluded?: boolean;
}

/** The programs whose variables an environment holds. */
export interface History {
  /** The id of the last run. */
  version: string;
  /** Absent if they cannot be run again. */
  programs?: { batchId: string; path: string }[];
  bytes: number;
  durationMs: number;
}

export interface ProgramStarted {
  kind: 'program';
  path: string;
  runId: string;
  code: string;
  timeoutMs?: number;
  seed: string;
  isRepeatable: boolean;
  /** The variables that it began with. */
  history?: History;
  notes: string[];
}

export interface Decision {
  approved: boolean;
  reason?: string;
}

export type Entry =
  | Made
  | { kind: 'started'; path: string }
  | Ended
  // `shown` holds the arguments that were asked about, if the schema made them differ from the program's.
  | { kind: 'asked'; approvalId: string; answer: Decision | 'pause'; shown?: Uint8Array }
  | ProgramStarted
  | { kind: 'recording'; path: string; chunk: string }
  | { kind: 'progress'; path: string; spentMs: number; printedChars: number }
  | { kind: 'finished'; path: string; digest: string; fingerprint?: string }
  // The journal grew too large, and holds no results from here on.
  | { kind: 'overflow' }
  // A later pass begins.
  | { kind: 'takeover' };

export interface RecordedCall {
  index: number;
  made: Made;
  isStarted: boolean;
  ended?: Ended;
}

/** What earlier passes recorded of the calls of a batch or of a program. */
export interface GroupRecord {
  calls: RecordedCall[];
  /** As they ended. */
  ended: RecordedCall[];
  program?: ProgramStarted;
  chunks: string[];
  spentMs: number;
  printedChars: number;
  /** Of its output, once it has finished. */
  digest?: string;
  /** Of the variables that it left, if its runtime gave one. */
  fingerprint?: string;
}

export class Records {
  /** What `approve` answered, by approval id. */
  readonly answers = new Map<string, Decision | 'pause'>();
  readonly shownArguments = new Map<string, Uint8Array>();
  hasOverflowed = false;
  readonly #groups = new Map<string, GroupRecord>();

  constructor(pages: readonly Uint8Array[]) {
    for (const page of pages) for (const entry of unpackValue(page) as Entry[]) this.#read(entry);
  }

  /** By the path of its program. The model's own calls have the empty path. */
  group(path: string): GroupRecord {
    const group = this.#groups.get(path) ?? { calls: [], ended: [], chunks: [], spentMs: 0, printedChars: 0 };
    this.#groups.set(path, group);
    return group;
  }

  /** The programs that a call ran. */
  programsOf(callPath: string): GroupRecord[] {
    const found: GroupRecord[] = [];
    while (this.#groups.has(`${callPath}-${found.length}`)) found.push(this.group(`${callPath}-${found.length}`));
    return found;
  }

  #read(entry: Entry): void {
    if (entry.kind === 'asked') {
      this.answers.set(entry.approvalId, entry.answer);
      if (entry.shown) this.shownArguments.set(entry.approvalId, entry.shown);
    } else if (entry.kind === 'overflow') this.hasOverflowed = true;
    else if (entry.kind === 'program') this.group(entry.path).program = entry;
    else if (entry.kind === 'recording') this.group(entry.path).chunks.push(entry.chunk);
    else if (entry.kind === 'finished') {
      Object.assign(this.group(entry.path), { digest: entry.digest, fingerprint: entry.fingerprint });
    } else if (entry.kind === 'progress') {
      Object.assign(this.group(entry.path), { spentMs: entry.spentMs, printedChars: entry.printedChars });
    } else if (entry.kind !== 'takeover') this.#readCall(entry);
  }

  #readCall(entry: Extract<Entry, { kind: 'made' | 'started' | 'ended' }>): void {
    const cut = entry.path.lastIndexOf('-');
    const [group, index] = [this.group(entry.path.slice(0, cut)), Number(entry.path.slice(cut + 1))];
    if (entry.kind === 'made') group.calls[index] = { index, made: entry, isStarted: false };
    const call = group.calls[index] as RecordedCall;
    if (entry.kind === 'started') call.isStarted = true;
    if (entry.kind !== 'ended') return;
    call.ended = entry;
    group.ended.push(call);
  }
}
