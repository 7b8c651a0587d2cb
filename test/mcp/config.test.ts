import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { readMcpConfig } from '../../src/mcp.js';
import { folderWith } from '../support/system.js';

const read = (text) => readMcpConfig(join(folderWith({ 'mcp.json': text }), 'mcp.json'));
afterEach(() => vi.unstubAllEnvs());

const CLEAN = '{\n"mcpServers": {"a": {"command": "run", "args": ["//x", "é"], "env": {"N": "1"}}}\n}';

test.each([
  ['a byte-order mark and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
  [
    'comments and trailing commas',
    '// mine\n{"mcpServers": {/* one */ "a": {"command": "run", "args": ["//x", "é",], "env": {"N": 1},},},}',
  ],
  [
    "VS Code's form",
    '{"inputs": [], "servers": {"a": {"command": "run", "args": ["//x", "é"], "env": {"N": "1"}, "type": "stdio"}}}',
  ],
  [
    'disabled entries',
    CLEAN.replace('"a"', '"b": {"disabled": true, "command": "${UNSET}"}, "c": {"enabled": false}, "a"'),
  ],
])('%s give the same servers as a clean file', (_, text) => {
  expect(read(text)).toEqual(read(CLEAN));
  expect(read(text).a).toMatchObject({ command: 'run', args: ['//x', 'é'], env: { N: '1' } });
});

test('variables, defaults, the workspace folder and an env file are filled in', () => {
  vi.stubEnv('TOKEN', '$&{x}');
  const servers = {
    web: { url: 'https://${HOST_UNSET:-example.com}/mcp', headers: { Authorization: 'Bearer ${env:TOKEN}' } },
    local: { command: 'run', args: ['${workspaceFolder}', '${TOKEN}'], envFile: '.env' },
  };
  const folder = folderWith({ '.vscode/mcp.json': JSON.stringify({ servers }), '.env': '\uFEFFA=1\r\nB="two"\r\n' });
  expect(readMcpConfig(join(folder, '.vscode/mcp.json'))).toMatchObject({
    web: { url: 'https://example.com/mcp', headers: { Authorization: 'Bearer $&{x}' } },
    local: { args: [folder, '$&{x}'], env: { A: '1', B: 'two' } },
  });
});

test.each([
  [
    '{\n"mcpServers": {\n"a": {"env": {"K": "hunter2" "L": 1}}}}',
    /mcp\.json, line 3: this is not valid JSON \(comma expected\)/,
  ],
  ['', /line 1: this is not valid JSON/],
  ['{"other": 1}', /no "mcpServers" or "servers"/],
  ['{"mcpServers": {\n"a": {}}}', /line 2: server "a": it needs either "command" or "url"/],
  ['{"mcpServers": {"a": {"command": "x",\n\n"args": "hunter2"}}}', /line 3: server "a", args/],
  [
    '{"mcpServers": {"a": {"command": "x", "env": {\n"K": "hunter2${UNSET_VARIABLE}"}}}}',
    /line 2.*UNSET_VARIABLE is not set/,
  ],
  ['{"mcpServers": {"a": {"url": "hunter2"}}}', /not an http or https address/],
  ['{"servers": {"a": {"command": "${input:key}"}}}', /asks an editor/],
])('%j is refused with its line and cause, and no secret', (text, message) => {
  expect(() => read(text)).toThrow(message);
  expect(() => read(text)).not.toThrow(/hunter2/);
});
