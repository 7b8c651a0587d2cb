import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { signInPath } from '../../src/sources/mcp/oauth/sign-in-file.js';
import { pythons, sharedRuntime } from '../support/backends.js';
import { connected, httpServer, listed, text } from '../support/mcp.js';
import { command, folderWith } from '../support/system.js';

const { runtime } = await sharedRuntime(pythons[0]);
beforeEach(() => vi.stubEnv('XDG_STATE_HOME', folderWith({})) && undefined);
afterEach(() => vi.unstubAllEnvs());

/** Its own authorization server. Each refresh token works once, and `expire` ends the access token. */
async function protectedServer() {
  let [issued, valid] = [0, undefined];
  const methods = {
    'tools/list': () => ({ tools: [listed('whoami', { annotations: { readOnlyHint: true } })] }),
    'tools/call': (_, { request }) => ({ content: [text(request.headers.authorization)] }),
  };
  const server = await httpServer(methods, ({ request, response, body }) => {
    const { origin } = server;
    const { pathname, searchParams: query } = new URL(request.url, origin);
    const json = (value, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    if (pathname === '/mcp') return request.headers.authorization === `Bearer ${valid}` || json({}, 401);
    if (pathname === '/register') return json({ ...JSON.parse(body), client_id: 'client-1' });
    if (pathname === '/authorize')
      return response
        .writeHead(302, { location: `${query.get('redirect_uri')}?code=c&state=${query.get('state')}` })
        .end();
    if (pathname === '/token') {
      const form = new URLSearchParams(body);
      if (form.get('code') !== 'c' && form.get('refresh_token') !== `refresh-token-${issued}`)
        return json({ error: 'invalid_grant' }, 400);
      valid = `access-token-${++issued}`;
      return json({ access_token: valid, token_type: 'Bearer', refresh_token: `refresh-token-${issued}` });
    }
    if (pathname.includes('protected-resource')) return json({ resource: server.url, authorization_servers: [origin] });
    const endpoints = {
      authorization_endpoint: 'authorize',
      token_endpoint: 'token',
      registration_endpoint: 'register',
    };
    const addresses = Object.entries(endpoints).map(([key, path]) => [key, `${origin}/${path}`]);
    return json({ issuer: origin, response_types_supported: ['code'], ...Object.fromEntries(addresses) });
  });
  const expire = () => {
    valid = undefined;
  };
  return { ...server, expire };
}

test('login signs in, keeps a private file, and a waiting connection takes it up and refreshes it', async () => {
  const { url, expire } = await protectedServer();
  const { mcp, run, errors } = await connected(runtime, { web: { url } });
  expect(errors).toEqual([expect.stringContaining('polyptc login "web"')]);

  const config = join(folderWith({ 'mcp.json': JSON.stringify({ mcpServers: { web: { url } } }) }), 'mcp.json');
  const login = execa(process.execPath, [command, 'login', 'web', '--mcp', config], { env: { BROWSER: '' } });
  for await (const line of login.iterable({ from: 'stderr' })) {
    if (!line.startsWith('http')) continue;
    expect((await fetch(`${new URL(line).searchParams.get('redirect_uri')}?code=x&state=wrong`)).status).toBe(400);
    await fetch(line);
  }
  expect((await login).stdout).toContain('Signed in to web');
  expect(statSync(signInPath(url)).mode & 0o777).toBe(0o600);
  expect(JSON.parse(readFileSync(signInPath(url), 'utf8')).format).toBe(1);

  await mcp.settled();
  expect(await run('return await tools.web__whoami()')).toMatchObject({
    text: 'Bearer [secret]',
    run: { value: 'Bearer access-token-1' },
  });
  expire();
  const together = await run('return await asyncio.gather(*[tools.web__whoami() for _ in range(8)])');
  expect(together.run.value).toEqual(Array(8).fill('Bearer access-token-2'));
});

function save(url, content) {
  mkdirSync(dirname(signInPath(url)), { recursive: true });
  writeFileSync(signInPath(url), content);
}

// Users have such files. Never change the fixture, or the name that is expected here.
test('a sign-in of format 1 is found, opened and refreshed', async () => {
  expect(signInPath('https://example.com/mcp')).toMatch(
    /polyptc.sign-ins.example\.com-c3d80a4ed901ee05b21755a88273b4a4\.json$/,
  );
  const { url, origin } = await protectedServer();
  const fixture = readFileSync(new URL('fixtures/sign-in-format-1.json', import.meta.url), 'utf8');
  save(url, fixture.replaceAll('http://server.test', origin));
  const { run } = await connected(runtime, { web: { url } });
  expect((await run('return await tools.web__whoami()')).run.value).toBe('Bearer access-token-1');
});

test('a sign-in of a later format is refused by name', async () => {
  const { url } = await protectedServer();
  save(url, '{"format": 2}');
  expect((await connected(runtime, { web: { url } })).errors).toEqual([
    expect.stringContaining('from a newer polyptc'),
  ]);
});
