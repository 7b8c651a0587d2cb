import { expect, onTestFinished, test } from 'vitest';
import { secretsOf } from '../../src/sources/mcp/server-secrets.js';
import { openStore } from '../../src/store/index.js';
import { pythons, sharedRuntime } from '../support/backends.js';
import { connected, httpServer, listed, text } from '../support/mcp.js';

const { runtime } = await sharedRuntime(pythons[0]);
const TOKEN = 'tok-0123456789abcdef';

test.each([
  [{ env: { API_KEY: 'correct-horse-battery' } }, 'correct-horse-battery', true],
  [{ env: { PGPASSWORD: 'hunter2' } }, 'hunter2', true],
  [{ env: { STRIPE_KEY: 'a8f3k2m9x7q1' } }, 'a8f3k2m9x7q1', true],
  [{ env: { GH: 'ghp_abcdefghijklmnop' } }, 'ghp_abcdefghijklmnop', true],
  [{ args: ['--header', `Authorization: Bearer ${TOKEN}`] }, TOKEN, true],
  [{ args: ['--token', TOKEN] }, TOKEN, true],
  [{ args: ['postgres://ada:s3cret%21pw@db/app'] }, 's3cret!pw', true],
  [{ env: { MCP_HEADERS: `{"Authorization": "Bearer ${TOKEN}", "Version": "1"}` } }, TOKEN, true],
  [{ env: { DB: 'Server=db;User Id=sa;Password=Tr0ub4dor;' } }, 'Tr0ub4dor', true],
  [{ env: { DSN: 'https://9f8e7d6c5b4a3928@errors.test/4' } }, '9f8e7d6c5b4a3928', true],
  [{ env: { CHAT_WEBHOOK_URL: 'https://chat.test/T01/a8Xk29dLq0PzR7vN' } }, 'a8Xk29dLq0PzR7vN', true],
  [{ env: { SECRET_KEY: '/Jalr/XUtnFEMI/K7MDENG/bPxRfiCYzAAA' } }, '/Jalr/XUtnFEMI/K7MDENG/bPxRfiCYzAAA', true],
  [{ headers: { Cookie: 'sid=abc123def456ghi; theme=dark' } }, 'abc123def456ghi', true],
  [{ headers: { Authorization: `Basic ${btoa('ada:Zq81kfl20')}` } }, 'Zq81kfl20', true],
  [{ url: 'https://hub.test/api/mcp/s/ZjQ2YTk3LWIxOmM0ZQ%3D%3D/mcp' }, 'ZjQ2YTk3LWIxOmM0ZQ==', true],
  [
    { args: ['https://hub.test/v3/12345678-1234-4234-8234-123456789012/sse'] },
    '12345678-1234-4234-8234-123456789012',
    true,
  ],
  [{ url: 'https://hub.test/acme-reports-2026-v2/mcp' }, 'acme-reports-2026-v2', false],
  [{ env: { SHEET_URL: 'https://docs.test/d/1BxiMVs0XRA5nFMdKvBdBZjg' } }, '1BxiMVs0XRA5nFMdKvBdBZjg', false],
  [{ env: { DB: 'Server=db1.internal.test;Password=Tr0ub4dor' } }, 'db1.internal.test', false],
  [{ args: ['postgres://reporting2024:s3cret@db/app'] }, 'reporting2024', false],
  [{ env: { PARTITION_KEY: 'customer_region' } }, 'customer_region', false],
  [{ env: { JOIN_KEY: 'customer_region' } }, 'customer_region', false],
  [{ env: { PGPASSWORD: 'postgres' } }, 'postgres', false],
  [{ env: { MAX_TOKENS: '100000' } }, '100000', false],
  [{ env: { AUTH_HOST: 'login1.example.com' } }, 'login1.example.com', false],
  [{ env: { GOOGLE_CREDENTIALS: '/etc/app/key1.json' } }, '/etc/app/key1.json', false],
])('with %j, whether %s is masked: %s', (server, value, isMasked) => {
  expect(secretsOf(server).mask(`a ${value} b`)).toBe(`a ${isMasked ? '[secret]' : value} b`);
});

test("a secret stays in a program's data and in schemas, and is masked wherever it is shown", async () => {
  const inputSchema = { type: 'object', properties: { [TOKEN]: {} }, required: [TOKEN] };
  const server = await httpServer({
    'tools/list': () => ({ tools: [listed('read'), listed('write', { inputSchema })] }),
    'tools/call': () => ({ content: [text(`key=${TOKEN}`)] }),
  });
  const { run, events } = await connected(runtime, {
    web: { ...server, headers: { Authorization: `Bearer ${TOKEN}` } },
  });
  const result = await run(`found = await tools.web__read()
await tools.web__write({found[4:]: "x" * 70 + found + "y" * 200})
print(found)
raise ValueError(found)`);
  expect(server.asked('tools/call')[1].params.arguments[TOKEN]).toContain(`key=${TOKEN}`);
  expect(result.text).toMatch(/ValueError: key=\[secret\].*Output so far:\nkey=\[secret\]/s);
  expect(JSON.stringify([result, events])).not.toContain('tok-0');
});

test.each([
  ['a headers function', { headers: ({ name }) => (name ? { Authorization: `Bearer ${TOKEN}` } : {}) }],
  ['an authProvider', { authProvider: { token: async () => TOKEN } }],
])('a token from %s is masked too', async (_, auth) => {
  const server = await httpServer({
    'tools/list': () => ({ tools: [listed('read')] }),
    'tools/call': () => ({ content: [text(`key=${TOKEN}`)] }),
  });
  const { run } = await connected(runtime, { web: { ...server, ...auth } });
  expect((await run('print(await tools.web__read())')).text.trim()).toBe('key=[secret]');
});

test('a token in use outlasts the tokens of many other users', () => {
  const secrets = secretsOf({ env: { API_KEY: 'fixed-0123456789' } });
  for (let user = 0; user < 1100; user++)
    secrets.addNamed([TOKEN, `user-${user}-abcdefgh`].map((each) => ['token', each]));
  expect(secrets.mask(`${TOKEN} fixed-0123456789 user-1099-abcdefgh`)).toBe('[secret] [secret] [secret]');
});

test('a token in a recorded result is masked by a process that never used it', async () => {
  const server = await httpServer({
    'tools/list': () => ({ tools: [listed('read'), listed('write')] }),
    'tools/call': (_, { request }) => ({ content: [text(request.headers.authorization)] }),
  });
  const store = await openStore(':memory:');
  onTestFinished(() => store.close());
  const ctx = { store, policy: ({ name }) => (name === 'web__write' ? 'ask' : 'allow'), approve: () => 'pause' };
  const headers = ({ locals }) => ({ Authorization: `Bearer ${locals}` });
  const [first, second] = await Promise.all(
    [1, 2].map(() => connected(runtime, { web: { ...server, headers } }, { ctx })),
  );
  const calls = [first.call('print(await tools.web__read())\nprint(await tools.web__write())')];
  const { id, approvals } = await first.executor.execute({ calls, locals: TOKEN });
  const { results } = await second.executor.resume({
    id,
    decisions: { [approvals[0].id]: true },
    locals: 'tok-of-the-next-day',
  });
  expect(results[0].content[0].text.trim()).toBe('Bearer [secret]\nBearer [secret]');
});
