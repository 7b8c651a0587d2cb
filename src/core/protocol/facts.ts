/** What a worker reports of a failed or doubtful program. The host words it, in src/runtime/diagnostics. */

/** A worker cuts its report to these. python-worker/program/report.py has the same numbers. */
export const FACT_LIMITS = { errors: 4, groupDepth: 2, frames: 40, messageChars: 4000, sourceChars: 200 } as const;

/** A line of a program that was running when an error was raised. */
export interface FrameFacts {
  file: string;
  line: number;
  function?: string;
  source: string;
  /** How often the frame occurs in a row. */
  count: number;
}

/** The causes that need no details. */
export const PLAIN_CAUSES = [
  'missing-await',
  'await-outside-async',
  'tasks-required',
  'parsed-twice',
  'bigint-in-json',
  'byte-order-mark',
  'hidden-inspect',
  'needless-import',
  'no-network',
  'no-processes',
  'out-of-memory',
] as const;

/** What a worker takes to be the mistake behind an error. The host drops one that the run's policy rules out. */
export type Cause =
  | { kind: (typeof PLAIN_CAUSES)[number] }
  | { kind: 'unknown-name'; name: string; isModule: boolean }
  | { kind: 'unknown-function'; namespace: string; name: string }
  | { kind: 'hidden-namespace'; namespace: string }
  | { kind: 'key-as-attribute'; name: string; otherKeys?: string[] }
  | { kind: 'missing-module'; name: string; installed: string[] };

export interface ErrorFacts {
  /** Absent if what was thrown is not an error. The message then shows the value. */
  type?: string;
  message: string;
  omittedChars?: number;
  /** Set if the program asked to exit. */
  exitCode?: string;
  /** The outermost first. */
  frames: FrameFacts[];
  /** How many were cut from the middle of `frames`. */
  omittedFrames?: number;
  /** The line that did not parse. */
  syntax?: FrameFacts;
  /** The errors of an ExceptionGroup or an AggregateError. */
  members?: ErrorFacts[];
  omittedMembers?: number;
  /** The operating system or Node refused access. */
  denied?: boolean;
  cause?: Cause;
}

/** The payload of a `fail` frame. A chain starts with the error that ended the program, followed by what led to it. */
export type FailMessage =
  { kind: 'exception'; chain: ErrorFacts[] } | { kind: 'invalid-output'; fault: string } | { kind: 'output-limit' };

/** Something that could still have made a call when a TypeScript run ended. */
export type DroppedWork = 'interval' | 'timer' | 'abort-listener' | 'call';

/** The payload of a `note` frame: something that a program set up and never did. */
export type NoteMessage =
  | { kind: 'uncalled-functions'; functions: { name: string; isAsync: boolean }[] }
  | { kind: 'unawaited-calls' | 'unfinished-tasks'; counts: [name: string, count: number][]; lines?: number[] }
  | { kind: 'shown-promise'; line?: number }
  | { kind: 'failed-task'; type: string; message: string }
  | { kind: 'dropped-work'; work: DroppedWork[] }
  | { kind: 'unfinished-threads' };
