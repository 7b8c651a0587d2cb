import { SSEClientTransport, StreamableHTTPClientTransport, type Transport } from '@modelcontextprotocol/client';
import { tagText, untagText } from '../../core/json/big-numbers.js';
import type { McpServerConfig } from './config.js';

export function httpTransport({ url = '', headers, type }: McpServerConfig): Transport {
  const options = { requestInit: { headers }, fetch: exactFetch };
  return type === 'sse'
    ? new SSEClientTransport(new URL(url), options)
    : new StreamableHTTPClientTransport(new URL(url), options);
}

/** Tags large integers before the SDK's JSON.parse can round them, and untags them on the way out. */
async function exactFetch(url: string | URL, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, typeof init?.body === 'string' ? { ...init, body: untagText(init.body) } : init);
  const type = response.headers.get('content-type') ?? '';
  if (!response.ok || response.body === null) return response;
  if (type.includes('json')) return new Response(tagText(await response.text()), response);
  if (!type.includes('text/event-stream')) return response;
  return new Response(
    response.body.pipeThrough(new TextDecoderStream()).pipeThrough(tagEvents()).pipeThrough(new TextEncoderStream()),
    response,
  );
}

function tagEvents(): TransformStream<string, string> {
  let unfinished = '';
  return new TransformStream({
    transform(chunk, controller) {
      const end = Math.max(chunk.lastIndexOf('\n'), chunk.lastIndexOf('\r')) + 1;
      if (end > 0) {
        const lines = (unfinished + chunk.slice(0, end)).split(/(?<=[\r\n])/);
        controller.enqueue(lines.map((line) => (line.startsWith('data:') ? tagText(line) : line)).join(''));
        unfinished = '';
      }
      unfinished += chunk.slice(end);
    },
  });
}
