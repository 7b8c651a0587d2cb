import { messageOf } from '../../core/errors.js';
import { StoreError } from '../../core/store.js';
import { BatchConflictError, UnknownBatchError } from '../../index.js';

const INVALID_PARAMS = -32602;
const SERVER_ERROR = -32000;
const HEADERS: Record<number, Record<string, string>> = {
  401: { 'www-authenticate': 'Bearer' },
  429: { 'retry-after': '1' },
  503: { 'retry-after': '1' },
};

/** A request that is not served. Once a stream has begun its status cannot change, so `data` has the status too. */
export class Refusal extends Error {
  readonly data: { status: number };

  constructor(
    readonly status: number,
    message: string,
    readonly code = SERVER_ERROR,
    /** For the log alone. */
    readonly fault?: string,
  ) {
    super(message);
    this.data = { status };
  }

  toResponse(id: unknown): Response {
    const { status, code, message, data } = this;
    const body = { jsonrpc: '2.0', id: id ?? null, error: { code, message, data } };
    return Response.json(body, { status, headers: HEADERS[status] });
  }
}

/** MCP reports bad parameters inside a good HTTP response. */
export function invalidParams(message: string): Refusal {
  return new Refusal(200, message, INVALID_PARAMS);
}

/** A client is not told where the store is, nor what a hook threw. */
export function toRefusal(error: unknown, leaving: AbortSignal): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof UnknownBatchError)
    return invalidParams('The call that these answers are for is no longer kept.');
  if (error instanceof BatchConflictError) return keyReused();
  if (error instanceof StoreError) return unavailable('The store', error);
  // At the end of a drain the executor is disposed of, under whatever still uses it.
  if (leaving.aborted) return leaving.reason;
  return new Refusal(500, 'The server failed. Its log says why.', SERVER_ERROR, messageOf(error));
}

export function unavailable(what: string, cause: unknown): Refusal {
  const message = `${what} is unavailable. Send the request again, with the same Idempotency-Key.`;
  return new Refusal(503, message, SERVER_ERROR, messageOf(cause));
}

export function tooLong(maxBytes: number): Refusal {
  return new Refusal(413, `The request is longer than ${maxBytes} bytes.`);
}

export function keyReused(): Refusal {
  return new Refusal(422, 'This Idempotency-Key was used for another call. Give each call a key of its own.');
}
