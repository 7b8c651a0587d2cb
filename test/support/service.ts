import { createInterface } from 'node:readline';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { onTestFinished } from 'vitest';
import { createMcpHandler } from '../../src/mcp.js';
import { openStore } from '../../src/store/index.js';
import { polyptc } from './system.js';

export const ENDPOINT = 'http://localhost/mcp';
const VERSION = '2026-07-28';

/** A replica whose bearer tokens are the tenants' names. No socket is opened: `post` calls the handler. */
export async function service(location, ptcRuntime, tools, { wrap = (store) => store, ...options } = {}) {
  const [store, logs] = [await openStore(location), []];
  const authenticate = ({ headers }) => headers.get('authorization')?.slice('Bearer '.length);
  const handler = createMcpHandler({
    ptcRuntime,
    tools,
    store: wrap(store),
    authenticate,
    log: (entry) => logs.push(entry),
    drainMs: 0,
    ...options,
  });
  onTestFinished(() => handler.close().finally(() => store.close()));
  const fetch = (url, init) => handler(new Request(url, init));
  return { handler, store, logs, fetch, ...modernClient(ENDPOINT, fetch) };
}

/** Speaks the 2026 protocol by hand, so that a test sees statuses, and can send what no client would. */
export function modernClient(url, fetch = globalThis.fetch) {
  async function post(method, params, { as = 'ada', key, headers, asks = true, ...init } = {}) {
    const _meta = {
      'io.modelcontextprotocol/protocolVersion': VERSION,
      'io.modelcontextprotocol/clientCapabilities': asks ? { elicitation: {} } : {},
      ...params._meta,
    };
    const response = await fetch(url, {
      method: 'POST',
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params: { ...params, _meta } }),
      headers: {
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
        authorization: `Bearer ${as}`,
        'mcp-protocol-version': VERSION,
        'mcp-method': method,
        ...((params.name ?? params.uri) && { 'mcp-name': params.name ?? params.uri }),
        ...(key !== undefined && { 'idempotency-key': key }),
        ...headers,
      },
      ...init,
    });
    const { result, error } = await response.json();
    return { status: response.status, headers: response.headers, error, ...result, text: result?.content?.[0]?.text };
  }
  const run = (code, { args, params, ...options } = {}) =>
    post('tools/call', { name: 'run_code', arguments: { code, ...args }, ...params }, options);
  function answer({ inputRequests, requestState }, { action = 'accept', ...options } = {}) {
    const inputResponses = Object.fromEntries(Object.keys(inputRequests).map((id) => [id, { action, content: {} }]));
    return run('', { params: { requestState, inputResponses }, ...options });
  }
  return { post, run, answer };
}

/** The official client, of either era. */
export async function officialClient(era, url, { token = 'ada', fetch, onElicit } = {}) {
  const versionNegotiation = { mode: era === 2026 ? { pin: VERSION } : 'legacy' };
  const client = new Client(
    { name: 'test', version: '1' },
    { versionNegotiation, capabilities: onElicit ? { elicitation: {} } : {} },
  );
  if (onElicit) client.setRequestHandler('elicitation/create', ({ params }) => onElicit(params));
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { fetch, requestInit }));
  onTestFinished(() => client.close());
  const run = async (code, args, options) =>
    (await client.callTool({ name: 'run_code', arguments: { code, ...args } }, options)).content[0].text;
  return { client, run };
}

/** `polyptc serve --http`, on a free port of loopback. */
export async function serveHttp(args, options) {
  const child = polyptc(['serve', '--http', '0', ...args], options);
  onTestFinished(() => void child.kill('SIGKILL'));
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const next = async () =>
    (await lines.next()).value?.split(' ').at(-1) ?? Promise.reject(new Error((await child).stderr));
  const url = await next();
  return { child, url, nextWord: next, ...modernClient(url) };
}
