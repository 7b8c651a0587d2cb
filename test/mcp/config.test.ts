import { homedir } from 'node:os';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { connectMcp, readMcpConfig } from '../../src/mcp.js';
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
  ['a whole command line', `{"mcpServers": {"a": {"command": "run //x 'é'", "env": {"N": "1"}}}}`],
  ['an empty address', CLEAN.replace('"command"', '"url": "", "command"')],
  [
    'disabled entries',
    CLEAN.replace('"a"', '"b": {"disabled": true, "command": "${UNSET}"}, "c": {"enabled": false}, "a"'),
  ],
])('%s give the same servers as a clean file', (_, text) => {
  const folder = folderWith({ saved: text, clean: CLEAN });
  expect(readMcpConfig(join(folder, 'saved'))).toEqual(readMcpConfig(join(folder, 'clean')));
  expect(read(text).a).toMatchObject({ command: 'run', args: ['//x', 'é'], env: { N: '1' } });
});

test.each(['excludedTools', 'exclude_tools', 'disallowedTools', 'denyTools', 'blockedTools'])(
  '%s hides tools too',
  (key) => {
    const withList = (list) => read(JSON.stringify({ mcpServers: { a: { command: 'run', [key]: list } } }));
    expect(withList(['write']).a.excludeTools).toEqual(['write']);
    expect(() => withList('write')).toThrow(`server "a", ${key}`);
  },
);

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

const readAs = (name, content) => {
  const folder = folderWith({ [name]: typeof content === 'string' ? content : JSON.stringify(content) });
  return { folder, file: join(folder, name), servers: () => readMcpConfig(join(folder, name)) };
};

test("Gemini's and Windsurf's keys, ~ and $VAR are understood, and paths start from the project", () => {
  vi.stubEnv('TOKEN', 't');
  const local = {
    command: '~/bin/run',
    args: ['.', '--db=~/db', 'Key:${OWN}'],
    env: { A: '$TOKEN', B: 'pa$SWORD1', OWN: 'x' },
    includeTools: ['read(path)'],
    excludeTools: ['a'],
    disabledTools: ['b'],
  };
  const mcpServers = { local, web: { httpUrl: 'https://a.test/' }, surf: { serverUrl: 'https://b.test/' }, off: local };
  const { folder, servers } = readAs('.gemini/settings.json', { mcpServers, mcp: { excluded: ['off'] } });
  expect(Object.keys(servers())).toEqual(['local', 'web', 'surf']);
  expect(servers()).toMatchObject({
    local: {
      command: `${homedir()}/bin/run`,
      args: ['.', `--db=${homedir()}/db`, 'Key:${OWN}'],
      env: { A: 't', B: 'pa$SWORD1' },
      cwd: folder,
      includeTools: ['read'],
      excludeTools: ['a', 'b'],
    },
    web: { url: 'https://a.test/' },
    surf: { url: 'https://b.test/' },
  });
});

test("Codex's TOML is read", () => {
  vi.stubEnv('TOKEN', 't');
  const { folder, servers } = readAs(
    '.codex/config.toml',
    `model = "m"
[mcp_servers.local]
command = "run"
env_vars = ["TOKEN"]
enabled_tools = ["a", "b"]
disabled_tools = ["b"]
[mcp_servers.web]
url = "https://a.test/"
bearer_token_env_var = "TOKEN"
env_http_headers = { X-Org = "TOKEN" }`,
  );
  expect(servers()).toMatchObject({
    local: { env: { TOKEN: 't' }, cwd: folder, includeTools: ['a', 'b'], excludeTools: ['b'] },
    web: { headers: { Authorization: 'Bearer t', 'X-Org': 't' } },
  });
  const broken = readAs('config.toml', '[mcp_servers.a]\nkey = hunter2').servers;
  expect(broken).toThrow(/line 2: this is not valid TOML/);
  expect(broken).not.toThrow(/hunter2/);
});

test("~/.claude.json gives the user's servers, and those of the project that holds the working directory", () => {
  const server = (command) => ({ type: 'stdio', command, args: [], env: {} });
  const other = { mcpServers: { c: server('other') } };
  const projects = {
    [process.cwd()]: { mcpServers: { b: server('own') }, disabledMcpServers: ['d'] },
    '/other': other,
  };
  const mcpServers = { a: server('user'), b: server('user'), d: server('user') };
  const { folder, servers } = readAs('.claude.json', { mcpServers, projects });
  expect(Object.entries(servers()).map(([name, { command, cwd }]) => [name, command, cwd])).toEqual([
    ['a', 'user', folder],
    ['b', 'own', process.cwd()],
  ]);
  expect(readAs('.claude.json', { projects: { '/other': other } }).servers().c.cwd).toBe('/other');
  const { servers: ambiguous } = readAs('.claude.json', { mcpServers: {}, projects: { '/one': other, '/two': other } });
  expect(ambiguous).toThrow('Start in one of them: /one, /two');
});

test('an unusable entry costs only itself, and a server starts in the project with the proxy variables', async () => {
  vi.stubEnv('HTTPS_PROXY', 'http://proxy.test');
  vi.stubEnv('OTHER', 'private');
  const code = 'console.error(process.cwd(), process.env.HTTPS_PROXY, process.env.OTHER)';
  const mcpServers = { unset: { command: '${UNSET_VARIABLE}' }, a: { command: process.execPath, args: ['-e', code] } };
  const { folder, file } = readAs('mcp.json', { mcpServers });
  const logs = [];
  const mcp = await connectMcp(file, { waitMs: 30_000, onLog: (line) => logs.push(line), onError() {} });
  await mcp.dispose();
  expect(mcp.status().unset.error.message).toContain('UNSET_VARIABLE is not set');
  expect(logs).toEqual([`${folder} http://proxy.test undefined`]);
});

test('a path with a space in it stays one command', () => {
  expect(read('{"mcpServers": {"a": {"command": "/opt/My Tools/run"}}}').a.command).toBe('/opt/My Tools/run');
});
