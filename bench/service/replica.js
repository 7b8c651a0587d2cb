// Starts `polyptc serve --http`, and speaks to it as a 2026 client, with as little work on this side as can be.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { CLI, fromRoot } from '../shared.js';

const VERSION = '2026-07-28';
const agent = new Agent({ keepAlive: true });
const _meta = {
  'io.modelcontextprotocol/protocolVersion': VERSION,
  'io.modelcontextprotocol/clientCapabilities': { elicitation: {} },
};

/** `log` is a file descriptor. */
export async function startReplica(flags, env, log = 'ignore') {
  const args = ['--expose-gc', CLI, 'serve', '--http', '0', '--tools', fromRoot('bench/service/tools.js'), ...flags];
  const child = spawn(process.execPath, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', log] });
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  const exited = once(child, 'exit').finally(() => process.off('exit', kill));
  const { value: line } = await createInterface({ input: child.stdout })[Symbol.asyncIterator]().next();
  if (line === undefined) throw new Error('A replica did not start.');
  return { url: line.split(' ').at(-1), exited, stop: (signal) => child.kill(signal) && exited };
}

export function runCode(url, token, code, { key, ...params } = {}) {
  const headers = {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    authorization: `Bearer ${token}`,
    'mcp-protocol-version': VERSION,
    'mcp-method': 'tools/call',
    'mcp-name': 'run_code',
    ...(key && { 'idempotency-key': key }),
  };
  const body = {
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name: 'run_code', arguments: { code }, _meta, ...params },
  };
  return new Promise((resolve, reject) => {
    const answered = (response) =>
      json(response).then((reply) => resolve({ status: response.statusCode, ...reply }), reject);
    request(url, { method: 'POST', headers, agent }, answered).on('error', reject).end(JSON.stringify(body));
  });
}

/** The parameters that answer every question of a pause. */
export function answering({ inputRequests, requestState }, action) {
  const inputResponses = Object.fromEntries(Object.keys(inputRequests).map((id) => [id, { action, content: {} }]));
  return { requestState, inputResponses };
}
