import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { GIT_ENV } from './world.js';

function server(script, args = [], env = {}) {
  const path = fileURLToPath(new URL(`../node_modules/${script}`, import.meta.url));
  return { command: process.execPath, args: [path, ...args], env };
}

/** Five MCP servers from npm, on stdio, over the world in `root`. */
export const serversOf = (root) => ({
  files: server('@modelcontextprotocol/server-filesystem/dist/index.js', [root]),
  memory: server('@modelcontextprotocol/server-memory/dist/index.js', [], {
    MEMORY_FILE_PATH: join(root, 'memory.jsonl'),
  }),
  db: server('mcp-server-sqlite/dist/cli.js', [], { SQLITE_DB_PATH: join(root, 'shop.db') }),
  excel: server('@negokaz/excel-mcp-server/dist/launcher.js'),
  git: server('@cyanheads/git-mcp-server/dist/index.js', [], {
    ...GIT_ENV,
    MCP_TRANSPORT_TYPE: 'stdio',
    MCP_LOG_LEVEL: 'error',
    // It takes any other text for true, even `false`.
    OTEL_ENABLED: '',
    GIT_SIGN_COMMITS: 'false',
    GIT_BASE_DIR: root,
    LOGS_DIR: join(root, '../git-logs'),
  }),
});
