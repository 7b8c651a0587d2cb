import {
  type AuthProvider,
  type JSONRPCMessage,
  type OAuthClientProvider,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { atMost, ignore } from '../../core/async.js';
import { patientFetch } from '../../core/http/fetch.js';
import { untagText } from '../../core/json/big-numbers.js';
import { STREAM_ENDED } from './failures.js';
import { readMessages } from './messages.js';
import { noteRefusal, refreshOnce } from './oauth/refreshes.js';

export interface HttpTarget {
  url: string;
  headers?: Record<string, string>;
  /** Hears each request's `Authorization`, which a provider may change at any time. */
  onAuthorization(value: string): void;
  authProvider?: AuthProvider | OAuthClientProvider;
}

const GOODBYE_MS = 1000;

export function httpTransport({ url, headers, authProvider, onAuthorization }: HttpTarget, isSse: boolean): Transport {
  const watchedFetch: typeof exactFetch = async (address, init) => {
    const authorization = new Headers(init?.headers).get('authorization') ?? '';
    onAuthorization(authorization);
    const response = await exactFetch(address, init);
    if (response.status === 401) noteRefusal(response, authorization);
    return response;
  };
  const options = { requestInit: { headers }, fetch: authProvider ? watchedFetch : exactFetch, authProvider };
  const transport = new (isSse ? SSEClientTransport : StreamableTransport)(new URL(url), options);
  if (authProvider) refreshOnce(transport, authProvider);
  // Left alone, it would open another stream, whose session the server has not initialized.
  if (isSse) transport.onerror = (error) => void (error instanceof SseError && transport.close());
  return transport;
}

type SendOptions = Parameters<StreamableHTTPClientTransport['send']>[1];

/** The SDK's transport leaves a request waiting when its stream is cut, and a stream open when its request is cancelled. */
class StreamableTransport extends StreamableHTTPClientTransport {
  readonly #streams = new Map<unknown, AbortController>();

  override async send(message: JSONRPCMessage | JSONRPCMessage[], options?: SendOptions): Promise<void> {
    if (!('method' in message)) return super.send(message, options);
    if (message.method === 'notifications/cancelled') {
      const id = message.params?.requestId;
      return super.send(message, options).finally(() => this.#end(id)?.abort());
    }
    if (!('id' in message) || options?.onRequestStreamEnd) return super.send(message, options);
    const { id } = message;
    const error = { code: STREAM_ENDED, message: 'the connection ended before the answer came' };
    // The SDK ignores a second answer to a request.
    const onRequestStreamEnd = (): void => this.onmessage?.({ jsonrpc: '2.0', id, error });
    const stream = new AbortController();
    if (!options?.requestSignal) this.#streams.set(id, stream);
    const requestSignal = options?.requestSignal ?? stream.signal;
    await super.send(message, { ...options, requestSignal, onRequestStreamEnd }).catch((failure) => {
      this.#end(id);
      throw failure;
    });
  }

  override onmessage: Transport['onmessage'] = (message) => void ('method' in message || this.#end(message.id));

  override async close(): Promise<void> {
    await atMost(GOODBYE_MS, this.terminateSession().catch(ignore));
    await super.close();
  }

  #end(id: unknown): AbortController | undefined {
    const stream = this.#streams.get(id);
    this.#streams.delete(id);
    return stream;
  }
}

/** Hands the SDK only messages that it can read exactly, and untags large integers on the way out. */
async function exactFetch(url: string | URL, init?: RequestInit): Promise<Response> {
  const body = typeof init?.body === 'string' ? init.body : undefined;
  const response = await patientFetch(url, body === undefined ? init : { ...init, body: untagText(body) });
  const type = response.headers.get('content-type') ?? '';
  if (!response.ok || response.body === null) return response;
  if (type.includes('text/event-stream')) {
    const text = response.body.pipeThrough(new TextDecoderStream());
    return new Response(text.pipeThrough(repairEvents()).pipeThrough(new TextEncoderStream()), response);
  }
  // OAuth's requests come this way too.
  const sent = type.includes('json') && body?.includes('"jsonrpc"') ? JSON.parse(body) : {};
  if (sent.method === undefined || sent.id === undefined || response.status === 202) return response;
  const messages = readMessages(await response.text(), sent.id);
  const error = { code: STREAM_ENDED, message: 'its reply held no answer' };
  const isAnswered = messages.some((message) => !('method' in message) && String(message.id) === String(sent.id));
  return new Response(JSON.stringify(isAnswered ? messages : [{ jsonrpc: '2.0', id: sent.id, error }]), response);
}

/** Rewrites the data of each server-sent event that holds a message, and leaves its other fields alone. */
function repairEvents(): TransformStream<string, string> {
  let unfinished = '';
  let data: string[] = [];
  let afterReturn = false;

  function rewrite(line: string): string {
    if (line.startsWith('data:')) data.push(line.slice(5));
    if (line !== '') return line.startsWith('data:') ? '' : `${line}\n`;
    const messages = readMessages(data.join('\n')).map((message) => `data: ${JSON.stringify(message)}\n`);
    const event = messages.length > 0 ? messages.join('\n') : data.map((each) => `data:${each}\n`).join('');
    data = [];
    return `${event}\n`;
  }

  return new TransformStream({
    transform(chunk, controller) {
      const lines = (afterReturn ? chunk.replace(/^\n/, '') : chunk).split(/\r\n|\r|\n/);
      afterReturn = chunk.endsWith('\r');
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() as string;
      if (lines.length > 0) controller.enqueue(lines.map(rewrite).join(''));
    },
  });
}
