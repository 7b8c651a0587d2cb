import { STATUS_CODES } from 'node:http';
import { OutcomeUnknownError } from '../../core/errors.js';
import { decodeJson } from '../../core/json/codec.js';
import { mapText } from '../../core/json/map-text.js';
import { needsVerbatim, withVerbatim } from '../../core/json/verbatim.js';
import { shorten } from '../../core/text.js';
import type { Secrets } from '../mcp/secrets.js';
import { kindOf, type MediaKind } from './media.js';
import { isRead, type Operation } from './operations.js';
import { type ApiResponse, REDIRECTS } from './send.js';

const SHOWN_CHARS = 500;
/** After these, a write may have happened: a gateway lost its upstream, or the server points elsewhere. */
const DOUBTFUL = [302, 502, 504];

export function isFailure({ status }: ApiResponse): boolean {
  return status >= 400 || REDIRECTS.includes(status);
}

/** A body as JSON, text or bytes. `declared` is what the document says that it is. */
export function readBody({ headers, data }: ApiResponse, declared: MediaKind | undefined): unknown {
  if (declared === 'bytes') return data;
  if (data.length === 0) return declared === 'text' ? '' : null;
  const type = headers.get('content-type') ?? '';
  const kind = kindOf(type);
  if (declared === undefined && type !== '' && (kind === 'bytes' || kind === 'multipart')) return data;
  let text: string;
  try {
    text = new TextDecoder(/charset="?([\w-]+)/i.exec(type)?.[1], { fatal: true }).decode(data);
  } catch {
    return data;
  }
  if (declared === 'text' || (kind !== 'json' && declared !== 'json')) return text;
  try {
    const value = decodeJson(text);
    return typeof value === 'object' && value !== null && needsVerbatim(text) ? withVerbatim(value, text) : value;
  } catch {
    return text;
  }
}

export function failureOf(operation: Operation, response: ApiResponse, secrets: Secrets): Error {
  const { status, headers, data } = response;
  const text = new TextDecoder().decode(data);
  const parsed = readBody(response, undefined);
  const wait = headers.has('retry-after') ? ` (Retry-After: ${headers.get('retry-after')})` : '';
  const words = `${status} ${STATUS_CODES[status] ?? ''}`.trim() + (status < 400 ? ', which was not followed' : wait);
  const shown = shorten(secrets.maskMessage(text.trim()), SHOWN_CHARS);
  const message = `${operation.method} ${operation.path} gave HTTP ${words}${shown ? `: ${shown}` : '.'}`;
  const error = !isRead(operation) && DOUBTFUL.includes(status) ? new OutcomeUnknownError(message) : new Error(message);
  const body = parsed instanceof Uint8Array ? text : parsed;
  // A refusal often quotes the credential. Any other body stays the same object, which keeps its exact JSON text.
  const isClean = secrets.mask(text) === text;
  return Object.assign(error, { data: { status, body: isClean ? body : mapText(body, secrets.mask) } });
}

/** A cookie that the server sets is a credential, and stays with the host. */
export function publicHeaders({ headers }: ApiResponse): Record<string, string> {
  return Object.fromEntries([...headers].filter(([name]) => name !== 'set-cookie'));
}
