import {
  InsufficientScopeError,
  OAuthError,
  ProtocolError,
  SdkHttpError,
  SseError,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { messageOf } from '../../core/errors.js';
import { neverOpened, rootCause } from '../../core/http/fetch.js';
import { untagValue } from '../../core/json/big-numbers.js';
import { encodeJson } from '../../core/json/codec.js';
import { isRecord } from '../../core/json/value.js';
import { shorten } from '../../core/text.js';

/** A message did not leave this process. */
export class NotSentError extends Error {}

/** The code of the error that we give a request whose stream ended before its answer. */
export const STREAM_ENDED = -31_001;

export function statusOf(error: unknown): number | undefined {
  if (error instanceof SdkHttpError) return error.status;
  if (error instanceof SseError) return error.code;
  // The older transport gives a status only in its message.
  return Number(/^Error POSTing to endpoint \(HTTP (\d+)\)/.exec(messageOf(error))?.[1]) || undefined;
}

export function needsSignIn(error: unknown): boolean {
  const kinds = [UnauthorizedError, InsufficientScopeError, OAuthError];
  return kinds.some((kind) => error instanceof kind) || statusOf(error) === 401;
}

/** Whether the request surely did not run, and might on a new connection. */
export function needsNewLink(error: unknown, hasSession: boolean): boolean {
  if (error instanceof NotSentError || neverOpened(error)) return true;
  const status = statusOf(error);
  // The protocol asks for 404, but many servers answer a session that they have forgotten with 400.
  return hasSession && (status === 404 || (status === 400 && /session|not initialized/i.test(messageOf(error))));
}

/** Only a refusal, or a connection that never opened, shows that a call did not take effect unseen. */
export function mayHaveRun(error: unknown): boolean {
  if (error instanceof ProtocolError) return error.code === STREAM_ENDED;
  if (error instanceof NotSentError || neverOpened(error) || needsSignIn(error)) return false;
  return (statusOf(error) ?? 500) >= 500;
}

/** Whether a request that only reads is worth sending again. */
export function mayPass(error: unknown): boolean {
  return mayHaveRun(error) || neverOpened(error) || statusOf(error) === 429;
}

export function explain(error: unknown): string {
  const { data, cause } = error as { data?: unknown; cause?: unknown };
  const status = statusOf(error);
  const message = messageOf(error).replace(/^Error POSTing to endpoint[^:]*: /, '');
  const details = [cause && rootCause(cause), error instanceof ProtocolError && isRecord(data) && detailsOf(data)];
  const text = [message, ...details].filter(Boolean).join('; ');
  return status === undefined ? text : `HTTP ${status}: ${shorten(text, 2000)}`;
}

function detailsOf(data: unknown): string | undefined {
  try {
    return encodeJson(untagValue(data));
  } catch {
    return undefined;
  }
}
