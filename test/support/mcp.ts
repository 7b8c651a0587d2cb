import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readAll } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { connectMcp } from '../../src/mcp.js';
import { harness } from './executor.js';

export const text = (value) => ({ type: 'text', text: value });
export const listed = (name, extra) => ({ name, inputSchema: { type: 'object' }, ...extra });

/** Connects for the length of a test, and collects what is reported. */
export async function connected(runtime, servers, { ctx, ...options } = {}) {
  const [errors, logs] = [[], []];
  const hooks = { onError: ({ message }) => errors.push(message), onLog: (line) => logs.push(line) };
  const mcp = await connectMcp(servers, { waitMs: 30_000, ...hooks, ...options });
  onTestFinished(() => mcp.dispose());
  const names = () => mcp.tools.visible().map(({ name }) => name);
  return { mcp, errors, logs, names, ...harness(runtime, mcp.tools, ctx) };
}

export async function listen(handler) {
  const server = createServer(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/**
 * A 2025 server over HTTP. `methods` give a result, or answer through `response` and give nothing.
 * `first` sees every request, and may answer it. By default `reply` gives back its arguments as its result.
 */
export async function httpServer(methods = {}, first = () => {}) {
  const seen = [];
  let sessions = 0;
  const all = {
    initialize(_, { response }) {
      response.setHeader('mcp-session-id', `s${++sessions}`);
      const capabilities = { tools: {}, ...(methods['resources/list'] && { resources: {} }) };
      const serverInfo = { name: 'web', version: '1' };
      return { protocolVersion: '2025-11-25', capabilities, serverInfo, instructions: methods.instructions };
    },
    'tools/list': () => ({ tools: [listed('reply')] }),
    'tools/call': (params) => params.arguments,
    ...methods,
  };
  const origin = await listen(async (request, response) => {
    const body = await readAll(request);
    const { id, method = request.method, params } = body.startsWith('{') ? JSON.parse(body) : {};
    const exchange = { id, method, params, body, request, response, session: request.headers['mcp-session-id'] };
    seen.push(exchange);
    await first(exchange);
    if (response.headersSent) return;
    if (id === undefined) return response.writeHead(method === 'GET' ? 405 : 202).end();
    const result = await all[method]?.(params, exchange);
    if (response.headersSent) return;
    const answer = result ? { result } : { error: { code: -32601, message: 'No such method' } };
    response.writeHead(200, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
  });
  return { url: `${origin}/mcp`, origin, asked: (method) => seen.filter((each) => each.method === method) };
}
