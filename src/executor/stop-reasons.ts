// Why the executor stops a run, and what the model is then told.
import { messageOf } from '../core/errors.js';
import type { RunError } from '../types.js';

/** Only `cancelled` lets a retained program keep its variables. */
export type StopReason =
  | { kind: 'cancelled' }
  | { kind: 'allowance' | 'cleared' | 'paused' | 'diverged' | 'interrupted' | 'lost'; message: string };

/** Why a durable run cannot go on from its journal. */
export const OBSTACLES = {
  diverged: {
    kind: 'diverged',
    message:
      'The program was run again from its record in order to go on, and it made other calls than the first time. Nothing more was dispatched.',
  },
  outdated: {
    kind: 'diverged',
    message:
      'The program had to be run again from its record in order to go on, but files that it may have read have changed since. Nothing more was dispatched.',
  },
  interrupted: {
    kind: 'interrupted',
    message: 'The host stopped while a call was under way. That call was not made again, and the program was ended.',
  },
  lost: {
    kind: 'lost',
    message:
      'The program was lost with its process, and it cannot safely be run a second time. Nothing more was dispatched.',
  },
} satisfies Record<string, StopReason>;

/** The failure of a program that ran. `error` is the runtime's. */
export function failureAfter(
  reason: StopReason | undefined,
  error: RunError | undefined,
  retained: boolean,
): RunError | undefined {
  if (reason === undefined || reason.kind === 'cancelled') return error;
  if (reason.kind === 'cleared' && error?.kind !== 'abort') return error;
  const { kind, message } = reason;
  return {
    kind: kind === 'diverged' || kind === 'interrupted' || kind === 'lost' ? kind : 'abort',
    message: `${message}${retained ? '\nRetained variables were cleared.' : ''}`,
  };
}

/** The failure of a program that never started. */
export function failureBefore(reason: StopReason | undefined, thrown: unknown): RunError {
  if (reason === undefined) return { kind: 'not-started', message: messageOf(thrown) };
  if (reason.kind === 'lost') return { kind: 'lost', message: reason.message };
  const why = reason.kind === 'cancelled' ? 'The run was cancelled.' : reason.message;
  return { kind: 'abort', message: `${why} The program did not start.` };
}
