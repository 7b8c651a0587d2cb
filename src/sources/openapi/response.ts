import { STATUS_CODES } from 'node:http';
import { OutcomeUnknownError } from '../../core/errors.js';
import { decodeJson } from '../../core/json/codec.js';
import { mapText } from '../../core/json/map-text.js';
import { needsVerbatim, withVerbatim } from '../../core/json/verbatim.js';
import { shorten } from '../../core/text.js';
import type { Secrets } from '../secrets.js';
import { kindOf, type Media } from './media.js';
import { isRead, type Operation } from './operations.js';
import { type ApiResponse, REDIRECTS } from './send.js';

const SHOWN_CHARS = 500;
/** After these, a write may have happened: a gateway lost its upstream, or the server points elsewhere. */
const DOUBTFUL = [302, 502, 504];

export function isFailure({ status }: ApiResponse): boolean {
  return status >= 400 || REDIRECTS.includes(status);
}

/** A body as JSON, text or bytes. `media` is what the document says that it is. */
export function readBody({ headers, data }: ApiResponse, media?: Media, onGuess?: () => void): unknown {
  const declared = media?.kind;
  if (declared === 'bytes') return data;
  if (data.length === 0) return declared === 'text' ? '' : null;
  const type = headers.get('content-type') ?? '';
  const kind = kindOf(type);
  if (declared === undefined && type !== '' && (kind === 'bytes' || kind === 'multipart')) return data;
  const text = decode(data, charsetOf(data, `${type};${media?.type}`));
  if (text === undefined) {
    // A NUL shows a file that its document calls text by mistake.
    if (declared !== 'text' || data.includes(0)) return data;
    // The program was promised text. Every byte has a character of its own in this one, so none is lost.
    onGuess?.();
    return decode(data, 'windows-1252');
  }
  if (declared === 'text' || (kind !== 'json' && declared !== 'json')) return text;
  try {
    const value = decodeJson(text);
    return typeof value === 'object' && value !== null && needsVerbatim(text) ? withVerbatim(value, text) : value;
  } catch {
    return text;
  }
}

function charsetOf([first, second]: Uint8Array, types: string): string | undefined {
  // `TextDecoder` takes plain utf-16 for little-endian, whatever the byte-order mark says.
  if (first === 0xfe && second === 0xff) return 'utf-16be';
  return first === 0xff && second === 0xfe ? 'utf-16le' : /charset="?([\w-]+)/i.exec(types)?.[1];
}

function decode(data: Uint8Array, charset: string | undefined): string | undefined {
  try {
    const decoder = new TextDecoder(charset, { fatal: true });
    // Unless it streams, Node 20 reads windows-1252 as Latin-1, and so loses the euro sign and curly quotes.
    return decoder.encoding === 'utf-8'
      ? decoder.decode(data)
      : decoder.decode(data, { stream: true }) + decoder.decode();
  } catch {
    return undefined;
  }
}

export function failureOf(operation: Operation, response: ApiResponse, secrets: Secrets): Error {
  const { status, headers, data } = response;
  const text = decode(data, charsetOf(data, headers.get('content-type') ?? '')) ?? new TextDecoder().decode(data);
  const parsed = readBody(response);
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
