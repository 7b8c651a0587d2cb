import dns from 'node:dns';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createServer as createTlsServer } from 'node:tls';
import { execaSync } from 'execa';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { patientFetch } from '../../src/core/http/fetch.js';
import { connectMcp } from '../../src/mcp.js';
import { findWheels } from '../../src/runtime/packages/wheels.js';
import { loopback } from '../support/loopback.js';
import { httpServer } from '../support/mcp.js';
import { api, documentOf } from '../support/openapi.js';
import { folderWith, polyptc } from '../support/system.js';

// This is loopback too, but not by a name that goes around the proxy.
const remote = (url) => url.replace('127.0.0.1', '[::ffff:7f00:1]');
const portOf = ({ url }) => Number(new URL(url).port);
const hasOpenssl = !execaSync('openssl', ['version'], { reject: false }).failed;

afterEach(() => vi.unstubAllEnvs());

async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

function forward(client, port) {
  const server = connect(port, '127.0.0.1').on('error', () => client.destroy());
  client.on('error', () => server.destroy());
  client.pipe(server).pipe(client);
}

/** Sets `variable` to a proxy that takes every host for loopback. Gives each tunnel's target and credentials. */
async function proxyAt(variable, isBarred = () => false) {
  const tunnels = new Set();
  const proxy = createServer().on('connect', ({ url, headers }, client) => {
    const port = Number(url.split(':').at(-1));
    tunnels.add(`${url} ${atob(headers['proxy-authorization'].slice('Basic '.length))}`);
    if (isBarred(port)) return client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    forward(client, port);
  });
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv(variable, `ada:pass@127.0.0.1:${await listening(proxy)}`);
  return tunnels;
}

test('servers and APIs are reached through the proxy that the variables name, unless they are local', async () => {
  const [far, near, barred] = [await httpServer(), await httpServer(), await httpServer()];
  const tunnels = await proxyAt('HTTP_PROXY', (port) => port === portOf(barred));
  const mcp = await connectMcp({ far: { url: remote(far.url) }, near: { url: near.url } }, { waitMs: 30_000 });
  onTestFinished(() => mcp.dispose());
  expect(mcp.tools.visible().map(({ name }) => name)).toEqual(['far__reply', 'near__reply']);

  const { call } = await api(documentOf({ '/x': { post: {} } }), undefined, { baseUrl: remote(barred.url) });
  await expect(call('post_x')).rejects.toThrow(/403.*Nothing was sent/);
  expect([...tunnels]).toEqual([far, barred].map((server) => `[::ffff:7f00:1]:${portOf(server)} ada:pass`));
});

test("Pyodide's wheels are asked for through the proxy too", async () => {
  const server = await loopback(() => 'never reached');
  const tunnels = await proxyAt('HTTP_PROXY', () => true);
  vi.stubEnv('XDG_CACHE_HOME', folderWith());
  await expect(findWheels(['six'], remote(server.url), folderWith())).rejects.toThrow(/cannot be reached.*403/);
  expect([...tunnels]).toEqual([`[::ffff:7f00:1]:${portOf(server)} ada:pass`]);
});

test.each([
  ['mcp.corp.test', 'other.test, MCP.corp.test', true],
  ['mcp.corp.test', 'corp.test', true],
  ['mcp.corp.test', '.corp.test', true],
  ['mcp.corp.test', '*.corp.test', true],
  ['mcp.corp.test', 'mcp.corp.test:PORT', true],
  ['mcp.corp.test', 'mcp.corp.test:1,orp.test,10.0.0.0/8', false],
  ['mcp.corp.test', '*', true],
  ['mcp.corp.test', 'localhost,*', true],
  ['[::ffff:7f00:1]', '[::ffff:7f00:1]', true],
  ['[::ffff:7f00:1]', '::ffff:7f00:1', true],
  ['[::ffff:7f00:1]', '127.0.0.0/8', true],
  ['[::ffff:7f00:1]', '::ffff:7f00:0/112', true],
  ['[::ffff:7f00:1]', '10.0.0.0/8,127.0.0.0/99,127.0.0.0/,::2', false],
])('%s with NO_PROXY=%s goes around the proxy: %s', async (host, list, isDirect) => {
  const server = await loopback(() => 'here');
  const tunnels = await proxyAt('HTTP_PROXY');
  vi.stubEnv('no_proxy', '');
  vi.stubEnv('NO_PROXY', list.replace('PORT', portOf(server)));
  const { lookup } = dns;
  const lookingUp = vi.spyOn(dns, 'lookup').mockImplementation((_, ...rest) => lookup('127.0.0.1', ...rest));
  onTestFinished(() => lookingUp.mockRestore());
  expect(await (await patientFetch(server.url.replace('127.0.0.1', host))).json()).toBe('here');
  expect(tunnels.size).toBe(isDirect ? 0 : 1);
});

test.skipIf(!hasOpenssl)('HTTPS goes through HTTPS_PROXY, and the certificate is checked', async () => {
  const cwd = folderWith();
  const made = 'req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=mcp.test';
  execaSync('openssl', made.split(' '), { cwd });
  const [key, cert] = ['key.pem', 'cert.pem'].map((file) => readFileSync(join(cwd, file)));
  const server = await httpServer();
  const port = await listening(createTlsServer({ key, cert }, (client) => forward(client, portOf(server))));
  const tunnels = await proxyAt('HTTPS_PROXY');
  const render = (host) => {
    const mcpServers = { web: { url: `https://${host}:${port}/mcp`, headers: { authorization: 'Bearer t0ken' } } };
    const config = join(folderWith({ 'mcp.json': JSON.stringify({ mcpServers }) }), 'mcp.json');
    return polyptc(['render', '--mcp', config], { env: { NODE_EXTRA_CA_CERTS: join(cwd, 'cert.pem') } });
  };

  expect((await render('mcp.test')).stdout).toContain('def web__reply');
  const { headers } = server.asked('tools/list')[0].request;
  expect([headers.authorization, headers['proxy-authorization']]).toEqual(['Bearer t0ken', undefined]);
  expect(await render('other.test')).toMatchObject({ failed: true, stderr: expect.stringContaining("cert's CN") });
  expect([...tunnels]).toEqual([`mcp.test:${port} ada:pass`, `other.test:${port} ada:pass`]);
});
