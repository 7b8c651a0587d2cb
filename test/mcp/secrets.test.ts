import { expect, test } from 'vitest';
import { Secrets } from '../../src/sources/mcp/secrets.js';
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
  [{ env: { PARTITION_KEY: 'customer_region' } }, 'customer_region', false],
  [{ env: { JOIN_KEY: 'customer_region' } }, 'customer_region', false],
  [{ env: { PGPASSWORD: 'postgres' } }, 'postgres', false],
  [{ env: { MAX_TOKENS: '100000' } }, '100000', false],
  [{ env: { AUTH_HOST: 'login1.example.com' } }, 'login1.example.com', false],
  [{ env: { GOOGLE_CREDENTIALS: '/etc/app/key1.json' } }, '/etc/app/key1.json', false],
])('with %j, whether %s is masked: %s', (server, value, isMasked) => {
  expect(new Secrets(server).mask(`a ${value} b`)).toBe(`a ${isMasked ? '[secret]' : value} b`);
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
