import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { connectMcp } from '../../src/mcp.js';
import { httpServer } from '../support/mcp.js';
import { api, documentOf } from '../support/openapi.js';

// This is loopback too, but not by a name that goes around the proxy.
const remote = (url) => url.replace('127.0.0.1', '[::ffff:7f00:1]');

test('servers and APIs are reached through the proxy that the variables name, unless they are local', async () => {
  const [tunnels, open] = [new Set(), new Set()];
  const proxy = createServer().on('connect', ({ url, headers }, client) => {
    const port = Number(url.split(':').at(-1));
    tunnels.add(`${port} ${atob(headers['proxy-authorization'].slice('Basic '.length))}`);
    if (!open.has(port)) return client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    const server = connect(port, '127.0.0.1').on('error', () => client.destroy());
    client
      .on('error', () => server.destroy())
      .pipe(server)
      .pipe(client);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => proxy.close() && vi.unstubAllEnvs());
  for (const name of ['http_proxy', 'no_proxy', 'NO_PROXY']) vi.stubEnv(name, undefined);
  vi.stubEnv('HTTP_PROXY', `ada:pass@127.0.0.1:${proxy.address().port}`);

  const [far, near, barred] = [await httpServer(), await httpServer(), await httpServer()];
  const portOf = ({ url }) => Number(new URL(url).port);
  open.add(portOf(far));
  const mcp = await connectMcp({ far: { url: remote(far.url) }, near: { url: near.url } }, { waitMs: 30_000 });
  onTestFinished(() => mcp.dispose());
  expect(mcp.tools.visible().map(({ name }) => name)).toEqual(['far__reply', 'near__reply']);

  const { call } = await api(documentOf({ '/x': { post: {} } }), undefined, { baseUrl: remote(barred.url) });
  await expect(call('post_x')).rejects.toThrow(/403.*Nothing was sent/);
  expect([...tunnels]).toEqual([far, barred].map((server) => `${portOf(server)} ada:pass`));
});
