// The two ways in which a model meets polyptc. Each gives `system` and `tools`, which are all that it is shown, and `call`.
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { serversOf } from './servers.js';

const SHOWN_CHARS = { whole: Infinity, cut: 2048, none: 0 };
const SLOW = { timeout: 300_000 };

const textOf = (content) => content.map((part) => part.text ?? `[${part.type}]`).join('\n');

async function library({ build, language, root }) {
  const load = (file) => import(pathToFileURL(join(build, 'dist', file)));
  const [{ createRuntime, PtcExecutor }, { connectMcp }] = await Promise.all([load('index.js'), load('mcp.js')]);
  const [ptcRuntime, mcp] = await Promise.all([createRuntime({ language }), connectMcp(serversOf(root))]);
  const executor = new PtcExecutor({ ptcRuntime, tools: mcp.tools });
  const { system, tools } = executor.prompt();
  return {
    system,
    tools,
    async call(name, args) {
      const { results, additionalContexts } = await executor.execute({
        calls: [{ id: randomUUID(), name, arguments: args }],
      });
      return {
        text: textOf([...results, ...additionalContexts].flatMap(({ content }) => content)),
        isError: results[0].isError,
      };
    },
    close: () => Promise.all([mcp.dispose(), ptcRuntime.dispose()]),
  };
}

async function serve({ build, language, root, instructions }) {
  const config = join(root, '../servers.json');
  writeFileSync(config, JSON.stringify({ mcpServers: serversOf(root) }));
  const args = [join(build, 'dist/cli.js'), 'serve', '--mcp', config, '--language', language];
  const client = new Client({ name: 'polyptc-eval', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: join(root, '..') }), SLOW);
  // A client lists the tools again as servers come up, before its user has typed. Naming them in a program waits for that.
  const code = JSON.stringify(Object.keys(serversOf(root)).map((name) => `${name}__`));
  await client.callTool({ name: 'run_code', arguments: { code, description: 'Wait' } }, SLOW);
  const { tools } = await client.listTools(undefined, SLOW);
  return {
    system: (client.getInstructions() ?? '').slice(0, SHOWN_CHARS[instructions]),
    tools: tools.map(({ name, description, inputSchema }) => ({ name, description, parameters: inputSchema })),
    async call(name, args) {
      const { content, isError = false } = await client.callTool({ name, arguments: args }, SLOW);
      return { text: textOf(content), isError };
    },
    close: () => client.close(),
  };
}

export const connect = (run) => ({ library, serve })[run.mode](run);
