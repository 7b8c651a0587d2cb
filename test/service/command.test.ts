import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { expect, test } from 'vitest';
import { listen } from '../support/mcp.js';
import { modern } from '../support/servers.js';
import { officialClient, serveHttp } from '../support/service.js';
import { stores } from '../support/stores.js';
import { folderWith, polyptc } from '../support/system.js';

const TOOLS = `import { existsSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
const tool = (name, execute) => ({ name, description: '', parameters: { type: 'object' }, execute });
export const scope = (tenant) => (tenant === 'bob' ? { allow: ['me', 'other'] } : {});
export default [
  tool('me', (_, { locals }) => locals.tenant),
  tool('other', () => 'other'),
  tool('slow', async () => {
    writeFileSync('started', '');
    while (!existsSync('finish')) await sleep(10);
    return 'finished';
  }),
];`;

// TypeScript starts quickly on any machine.
const serve = (flags, options) => serveHttp([...flags, '--language', 'typescript'], options);

function place() {
  const cwd = folderWith({ 'tools.mjs': TOOLS, 'mcp.json': JSON.stringify({ mcpServers: { modern } }) });
  return { cwd, env: { XDG_STATE_HOME: cwd, POLYPTC_TOKEN: undefined } };
}

test('by default, services on other ports share a store only if they have the same tools', async () => {
  const { cwd, env } = place();
  writeFileSync(join(cwd, 'other.mjs'), TOOLS);
  for (const tools of ['tools.mjs', join(cwd, 'tools.mjs'), 'other.mjs']) await serve(['--tools', tools], { cwd, env });
  expect(readdirSync(join(cwd, 'polyptc')).filter((name) => name.endsWith('.db'))).toHaveLength(2);
});

test('by default, a retry finds its run after its tools move, and a service with another token does not', async () => {
  const { cwd, env } = place();
  const options = (token) => ({ cwd, env: { ...env, POLYPTC_TOKEN: token } });
  writeFileSync(join(cwd, 'next.mjs'), TOOLS.replace("() => 'other'", "() => 'called again'"));
  // Below the range from which the system gives ports to other tests.
  const port = String(20_000 + (process.pid % 10_000));
  const texts = [];
  for (const [tools, as] of [
    ['tools.mjs', 'ada'],
    ['next.mjs', 'ada'],
    ['next.mjs', 'other'],
  ]) {
    const { child, run } = await serve(['--tools', tools, '--http', port], options(as));
    texts.push((await run('inspect(await tools.other())', { key: 'once', as })).text);
    child.kill('SIGTERM');
    await child;
  }
  expect(texts).toEqual(['other', 'other', 'called again']);
});

test('with no other flag it prints its address and token, serves both eras, and drains on SIGTERM', async () => {
  const options = place();
  const { child, url, nextWord, run } = await serve(['--tools', 'tools.mjs'], options);
  const token = await nextWord();
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
  for (const era of [2025, 2026])
    expect(await (await officialClient(era, url, { token })).run('inspect(await tools.me())')).toBe('default');
  expect((await run('1', { as: 'wrong' })).status).toBe(401);
  const long = await run('x'.repeat(5e6), { as: token });
  expect([long.status, long.headers.get('connection')]).toEqual([413, 'keep-alive']);

  const running = run('inspect(await tools.slow())', { as: token });
  const health = async () => (await fetch(new URL('/healthz', url))).status;
  await expect.poll(() => existsSync(join(options.cwd, 'started')), { timeout: 20_000 }).toBe(true);
  expect(await health()).toBe(200);
  child.kill('SIGTERM');
  await expect.poll(health).toBe(503);
  writeFileSync(join(options.cwd, 'finish'), '');
  expect((await running).text).toBe('finished');
  const { exitCode, stderr } = await child;
  expect(exitCode).toBe(0);
  expect(stderr).not.toContain(token);
  expect(
    stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toContainEqual(expect.objectContaining({ status: 401 }));
});

test("a JWT's subject is the tenant, and the lists narrow the module's scope", async () => {
  const [ours, theirs] = await Promise.all([generateKeyPair('ES256'), generateKeyPair('ES256')]);
  const keys = JSON.stringify({ keys: [await exportJWK(ours.publicKey)] });
  let isUp = false;
  const jwks = await listen((_, response) => response.writeHead(isUp ? 200 : 500).end(keys));
  const flags = ['--jwks', jwks, '--issuer', 'https://id.example', '--audience', 'tools', '--allow', 'me,slow'];
  const { run } = await serve(['--tools', 'tools.mjs', ...flags], place());
  const good = { sub: 'bob', iss: 'https://id.example', aud: 'tools', exp: Math.floor(Date.now() / 1000) + 600 };
  const send = async (claims, code = 'inspect(await tools.me())', { privateKey } = ours) =>
    run(code, { as: await new SignJWT({ ...good, ...claims }).setProtectedHeader({ alg: 'ES256' }).sign(privateKey) });

  expect((await send()).status).toBe(503);
  isUp = true;
  expect((await send()).text).toBe('bob');
  for (const name of ['other', 'slow']) expect((await send({}, `await tools.${name}()`)).isError).toBe(true);
  for (const claims of [{ exp: 1 }, { exp: undefined }, { aud: 'x' }, { iss: 'x' }, { sub: undefined }])
    expect((await send(claims)).status).toBe(401);
  expect((await send({}, '1', theirs)).status).toBe(401);
});

test.each([
  [['--store', 'runs.db'], '--store needs --http'],
  [['--http', 'web'], 'Pass a port'],
  [['--http', '0', '--jwks', 'keys.json'], 'needed together'],
  [['--http', '0', '--workspace', '.'], 'inside the workspace'],
  [['--http', '0', '--deny', 'othr'], 'Did you mean other?'],
])('serve %j is refused', async (flags, message) => {
  const { exitCode, stderr } = await polyptc(['serve', '--tools', 'tools.mjs', ...flags], place());
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test('doctor checks a store', async () => {
  const { examineStore } = await import('../../src/cli/commands/doctor-store.js');
  const { openStore } = await import('../../src/store/index.js');
  for (const kind of stores) {
    const location = await kind.create();
    await (await openStore(location)).close();
    expect((await examineStore(location)).line).toMatch(/^store +works/);
  }
  const cwd = folderWith({ 'notes.txt': 'This is no database. '.repeat(50) });
  expect((await examineStore(join(cwd, 'missing.db'))).line).toContain('There is no file');
  const { exitCode, stdout } = await polyptc(['doctor', '--store', 'notes.txt'], { cwd });
  expect([exitCode, stdout]).toEqual([1, expect.stringContaining('is not a store')]);
});

test('the questions and progress of a server behind reach clients of both eras', async () => {
  const { cwd, env } = place();
  const { url } = await serve(['--mcp', 'mcp.json'], { cwd, env: { ...env, POLYPTC_TOKEN: 'ada' } });
  for (const era of [2025, 2026]) {
    const heard = [];
    const { run } = await officialClient(era, url, {
      onElicit: () => ({ action: 'accept', content: { name: 'Ada' } }),
    });
    expect(
      await run('inspect(await tools.modern__greet())', {}, { onprogress: ({ message }) => heard.push(message) }),
    ).toBe('Hello Ada');
    expect(heard).toContain('modern__greet: 1/2 asking');
  }
});

test("--min-enforcement full runs nothing where the kernel's sandbox cannot be had", async () => {
  const flags = ['--language', 'typescript', '--python-bin', '/no/python', '--min-enforcement', 'full'];
  const { exitCode, stdout, stderr } = await polyptc(['run', '-', ...flags], { input: 'console.log(6 * 7)' });
  expect([exitCode, stdout + stderr]).toEqual([1, expect.stringContaining('sandbox-unavailable')]);
});
