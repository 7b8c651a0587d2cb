import { mkdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { providerFor } from '../../src/sources/mcp/oauth/provider.js';
import { signInPath } from '../../src/sources/mcp/oauth/sign-in-file.js';
import { pythons, sharedRuntime } from '../support/backends.js';
import { deferred } from '../support/executor.js';
import { connected, httpServer, listed, text } from '../support/mcp.js';
import { command, folderWith, library } from '../support/system.js';

const { runtime } = await sharedRuntime(pythons[0]);
beforeEach(() => vi.stubEnv('XDG_STATE_HOME', folderWith({})) && undefined);
afterEach(() => vi.unstubAllEnvs());

/**
 * Its own authorization server. Each refresh token works once, and `expire` ends the access token.
 * `hold` may delay a refusal or a refresh.
 */
async function protectedServer(hold = () => {}) {
  let [issued, valid] = [0, undefined];
  const refreshes = [];
  const methods = {
    'tools/list': () => ({ tools: [listed('whoami', { annotations: { readOnlyHint: true } })] }),
    'tools/call': (_, { request }) => ({ content: [text(request.headers.authorization)] }),
  };
  const server = await httpServer(methods, async ({ request, response, body, method }) => {
    const { origin } = server;
    const { pathname, searchParams: query } = new URL(request.url, origin);
    const json = (value, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    if (pathname === '/mcp') {
      // The stream of notifications opens at a moment of its own, which would add a refusal to some runs.
      if (method === 'GET') return;
      const isValid = request.headers.authorization === `Bearer ${valid}`;
      if (method === 'tools/call') await hold(isValid ? 'call' : 'refusal');
      return isValid || json({}, 401);
    }
    if (pathname === '/register') return json({ ...JSON.parse(body), client_id: 'client-1' });
    if (pathname === '/authorize')
      return response
        .writeHead(302, { location: `${query.get('redirect_uri')}?code=c&state=${query.get('state')}` })
        .end();
    if (pathname === '/token') {
      const form = new URLSearchParams(body);
      if (form.has('refresh_token')) refreshes.push(form.get('refresh_token'));
      if (form.get('code') !== 'c' && form.get('refresh_token') !== `refresh-token-${issued}`)
        return json({ error: 'invalid_grant' }, 400);
      valid = `access-token-${++issued}`;
      await hold('refresh');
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
  return { ...server, expire, refreshes };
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

const signInAt = (origin) =>
  readFileSync(new URL('fixtures/sign-in-format-1.json', import.meta.url), 'utf8').replaceAll(
    'http://server.test',
    origin,
  );

// Users have such files. Never change the fixture, or the name that is expected here.
test('a sign-in of format 1 is found, opened and refreshed', async () => {
  expect(signInPath('https://example.com/mcp')).toMatch(
    /polyptc.sign-ins.example\.com-c3d80a4ed901ee05b21755a88273b4a4\.json$/,
  );
  const { url, origin } = await protectedServer();
  save(url, signInAt(origin));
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

test.each(['the saved sign-in', "a host's provider"])(
  '%s is refreshed once, however late a refusal comes',
  async (kind) => {
    const [allRefused, retried] = [deferred(), deferred()];
    let refusals = 0;
    const { url, origin, expire, refreshes } = await protectedServer(async (step) => {
      if (step === 'call') retried.resolve();
      if (step !== 'refusal') return;
      if (++refusals === 4) allRefused.resolve();
      // Two come together, and two when the new token is already in use.
      await (refusals <= 2 ? allRefused : retried).promise;
    });
    const isSaved = kind === 'the saved sign-in';
    if (isSaved) save(url, signInAt(origin));
    const authProvider = isSaved ? undefined : providerFor(JSON.parse(signInAt(origin)), `${origin}/back`, () => {});
    const { run } = await connected(runtime, { web: { url, authProvider } });
    expire();
    const together = await run('return await asyncio.gather(*[tools.web__whoami() for _ in range(4)])');
    expect(together.run.value).toEqual(Array(4).fill('Bearer access-token-2'));
    expect(refreshes).toEqual(['refresh-token-0', 'refresh-token-1']);
  },
);

test('two processes that share a sign-in refresh it once', async () => {
  const [refreshing, bothRefused] = [deferred(), deferred()];
  let refusals = 0;
  const { url, origin, expire, refreshes } = await protectedServer(async (step) => {
    if (step === 'refusal' && ++refusals === 2) bothRefused.resolve();
    if (step !== 'refresh' || refusals === 0) return;
    // The other process's refresh token is spent, and its reply is held until our own refusal has been sent.
    refreshing.resolve();
    await bothRefused.promise;
    await fetch(origin);
  });
  save(url, signInAt(origin));
  const { run } = await connected(runtime, { web: { url } });
  const script = `
    import { once } from 'node:events';
    import { connectMcp } from ${JSON.stringify(new URL('mcp.js', library))};
    const mcp = await connectMcp({ web: { url: process.argv[1] } }, { waitMs: 30000 });
    process.send('ready');
    await once(process, 'message');
    console.log(JSON.stringify(await mcp.tools.visible()[0].execute({}, { signal: new AbortController().signal })));
    await mcp.dispose();`;
  const other = execa(process.execPath, ['--input-type=module', '-e', script, url], { ipc: true });
  await other.getOneMessage();
  expire();
  await other.sendMessage('go');
  await refreshing.promise;
  expect((await run('return await tools.web__whoami()')).run.value).toBe('Bearer access-token-2');
  expect((await other).stdout).toContain('Bearer access-token-2');
  expect(refreshes).toEqual(['refresh-token-0', 'refresh-token-1']);
});

test('a refresh is saved though its connection is closed meanwhile', async () => {
  const [asked, released] = [deferred(), deferred()];
  const { url, origin } = await protectedServer(() => asked.resolve() ?? released.promise);
  save(url, signInAt(origin));
  const { mcp } = await connected(runtime, { web: { url } }, { waitMs: 0 });
  await asked.promise;
  const disposed = mcp.dispose();
  released.resolve();
  await disposed;
  expect(JSON.parse(readFileSync(signInPath(url), 'utf8')).tokens.refresh_token).toBe('refresh-token-1');
});

test('a process that died in a refresh does not block the next', async () => {
  const { url, origin } = await protectedServer();
  save(url, signInAt(origin));
  mkdirSync(`${signInPath(url)}.lock`);
  utimesSync(`${signInPath(url)}.lock`, 0, 0);
  expect((await connected(runtime, { web: { url } })).names()).toEqual(['web__whoami']);
});
