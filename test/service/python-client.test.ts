// POLYPTC_TEST_MCP_PYTHON is a Python that has the `mcp` package, version 1 or 2.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { serveHttp } from '../support/service.js';
import { folderWith, root } from '../support/system.js';

const python = process.env.POLYPTC_TEST_MCP_PYTHON;

test.skipIf(!python)("the HTTP service page's Python agent approves a refund on its service", async () => {
  const blocks = readFileSync(join(root, 'docs/http-service.md'), 'utf8').matchAll(/^```\w+ (.+)\n([\s\S]*?)^```$/gm);
  const files = Object.fromEntries(Array.from(blocks, ([, name, text]) => [name, text]));
  const cwd = folderWith({ ...files, 'package.json': '{ "type": "module" }' });
  const env = { XDG_STATE_HOME: cwd, POLYPTC_TOKEN: 'token' };
  const { url } = await serveHttp(['--tools', 'tools.js'], { cwd, env });
  const { stdout: version } = await execa(python, ['-c', 'from importlib.metadata import *; print(version("mcp"))']);
  const agent = version.startsWith('1.') ? join(root, 'test/fixtures/mcp1-agent.py') : 'agent.py';
  const { stdout } = await execa(python, [agent], { cwd, env: { ...env, POLYPTC_URL: url } });
  expect(stdout).toBe('Allow this call of refund?\n"eur": 250\nRefunded 250 for default');
});
