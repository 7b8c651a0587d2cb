import { inspect, types } from 'node:util';

/** Thrown by a tool that cannot tell whether its effect happened, as when a connection breaks in mid-request. */
export class OutcomeUnknownError extends Error {
  override readonly name = 'OutcomeUnknownError';
}

/** The text of anything thrown. It never throws, whatever the value does. */
export function messageOf(thrown: unknown): string {
  try {
    if (typeof thrown === 'string') return thrown;
    const message = (thrown as { message?: unknown } | null | undefined)?.message;
    if (typeof message === 'string' && message !== '') return message;
    // An error's stack is the host's own business.
    return thrown instanceof Error ? thrown.name : showValue(thrown);
  } catch {
    return 'an error that cannot be read';
  }
}

// Node keeps the async context of a promise or a timer under these symbols, and prints it. It may hold a user's secrets.
const FROM_ASYNC_CONTEXT = /\[?Symbol\((?:kResourceStore|kAsyncContextFrame|context_frame)\).*/s;

/** A host's value, for an error. */
export function showValue(value: unknown): string {
  return types.isPromise(value) ? 'a promise' : inspect(value, { depth: 3 }).replace(FROM_ASYNC_CONTEXT, '...');
}

export function codeOf(thrown: unknown): unknown {
  return (thrown as { code?: unknown } | null | undefined)?.code;
}

/** A run's `cwd` or workspace cannot be used. Only the host's developer can mend that. */
export class WorkspaceError extends TypeError {}

/** Thrown by a tool that did its work, but cannot read what came back. */
export class UnreadableResultError extends Error {}
