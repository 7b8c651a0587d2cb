import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, OutcomeUnknownError, UnreadableResultError } from '../../core/errors.js';
import { neverOpened, patientFetch, rootCause } from '../../core/http/fetch.js';
import { isRead } from './operations.js';
import type { ApiRequest } from './request.js';

export interface ApiResponse {
  status: number;
  headers: Headers;
  data: Uint8Array;
}

const MOST_RETRIES = 3;
const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 60_000;
const MOST_REDIRECTS = 10;
const MOST_MEBIBYTES = 64;
export const REDIRECTS = [301, 302, 303, 307, 308];

/** Sends a request, and follows its redirects. A read is tried again while the server is busy, and a write never is. */
export async function send(request: ApiRequest, signal: AbortSignal, redirects = 0): Promise<ApiResponse> {
  let response = await exchange(request, signal);
  for (let retry = 0; retry < MOST_RETRIES && isRead(request) && [429, 503].includes(response.status); retry++) {
    const waitMs = retryAfterMs(response.headers) ?? FIRST_WAIT_MS * 2 ** retry * (1 + Math.random());
    if (waitMs > LONGEST_WAIT_MS) break;
    await sleep(waitMs, undefined, { signal });
    response = await exchange(request, signal);
  }
  const next = redirects < MOST_REDIRECTS ? redirected(request, response) : undefined;
  if (next === undefined) return response;
  if (next.method === request.method) return send(next, signal, redirects + 1);
  // A 303 says that the write is done, so nothing that follows may be reported as its failure.
  const result = await send(next, signal, redirects + 1).catch(messageOf);
  if (typeof result !== 'string' && result.status < 300) return result;
  throw new UnreadableResultError(typeof result === 'string' ? result : `its address gave HTTP ${result.status}.`);
}

function retryAfterMs(headers: Headers): number | undefined {
  const text = headers.get('retry-after') ?? '';
  const waitMs = /^\d+(\.\d+)?$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return Number.isNaN(waitMs) ? undefined : Math.max(0, waitMs);
}

/** `fetch` would take an API key's header to another origin, and turn a moved POST into a GET that seems to succeed. */
function redirected(request: ApiRequest, { status, headers }: ApiResponse): ApiRequest | undefined {
  const location = headers.get('location');
  if (!REDIRECTS.includes(status) || location === null || !URL.canParse(location, request.url.href)) return undefined;
  const url = new URL(location, request.url);
  if (!/^https?:$/.test(url.protocol)) return undefined;
  const isSameOrigin = url.origin === request.url.origin;
  if (!isRead(request) && status !== 303) return isSameOrigin && status >= 307 ? { ...request, url } : undefined;
  // A search that lost its body would answer another question.
  if (request.body && status !== 303) return isSameOrigin ? { ...request, url } : undefined;
  const kept = new Headers(isSameOrigin ? request.headers : undefined);
  kept.delete('content-type');
  return { method: request.method === 'HEAD' ? 'HEAD' : 'GET', url, headers: kept };
}

async function exchange(request: ApiRequest, signal: AbortSignal): Promise<ApiResponse> {
  const { method, url, body } = request;
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    const init = { method, headers: [...request.headers], body, signal, redirect: 'manual' };
    const { status, headers, body: stream } = await patientFetch(url, init as RequestInit);
    for await (const chunk of stream ?? []) {
      size += chunk.length;
      if (size > MOST_MEBIBYTES * 2 ** 20) throw new UnreadableResultError(`it is over ${MOST_MEBIBYTES} MiB.`);
      chunks.push(chunk);
    }
    return { status, headers, data: Buffer.concat(chunks) };
  } catch (error) {
    if (signal.aborted || error instanceof UnreadableResultError) throw error;
    const cause = rootCause(error);
    if (neverOpened(error)) throw new Error(`${url.origin} cannot be reached (${cause}). Nothing was sent.`);
    const message = `The connection to ${url.origin} broke before the whole response came (${cause}).`;
    throw isRead(request) ? new Error(message) : new OutcomeUnknownError(message);
  }
}
