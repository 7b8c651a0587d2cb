// Runs the server scenarios of @modelcontextprotocol/conformance against `createMcpHandler`, with the tools that they
// call as direct tools. The others test what this server does not offer: prompts, completion, logging, sampling,
// audio, embedded or listed resources, subscriptions, resumed streams, and questions with forms of a tool's own.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { execa } from 'execa';
import { createRuntime } from '../../dist/index.js';
import { createMcpHandler } from '../../dist/mcp.js';
import { openStore } from '../../dist/store.js';

const SCENARIOS = [
  'server-initialize',
  'ping',
  'tools-list',
  'tools-call-simple-text',
  'tools-call-image',
  'tools-call-error',
  'json-schema-2020-12',
  'server-sse-multiple-streams',
  'resources-list',
  'dns-rebinding-protection',
];
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==';
const textual = { type: 'string' };
const tool = (name, execute, extra) => ({
  name,
  description: name,
  parameters: { type: 'object' },
  direct: true,
  execute,
  ...extra,
});
const tools = [
  tool('test_simple_text', () => 'Text'),
  tool('test_image_content', () => 0, { renderContent: () => [{ type: 'image', mimeType: 'image/png', data: PIXEL }] }),
  tool('test_error_handling', () => Promise.reject(new Error('It failed'))),
  tool('json_schema_2020_12_tool', () => 0, {
    parameters: {
      $schema: 'https://json-schema.org/draft/2020-12/schema',
      type: 'object',
      $defs: { address: { type: 'object', properties: { street: textual, city: textual } } },
      properties: { name: textual, address: { $ref: '#/$defs/address' } },
      additionalProperties: false,
    },
  }),
];

const [ptcRuntime, store] = await Promise.all([createRuntime({ language: 'typescript' }), openStore(':memory:')]);
// The suite sends no token.
const handler = createMcpHandler({ ptcRuntime, tools, store, authenticate: () => 'suite' });
const server = createServer(toNodeHandler(handler)).listen(0, '127.0.0.1');
await once(server, 'listening');
const url = `http://127.0.0.1:${server.address().port}/mcp`;
const suite = join(process.argv[2], 'node_modules/@modelcontextprotocol/conformance/dist/index.js');

let passed = 0;
for (const scenario of SCENARIOS) {
  const args = [suite, 'server', '--url', url, '--scenario', scenario];
  const { failed, all } = await execa(process.execPath, args, { reject: false, all: true });
  console.log(failed ? `FAILED ${scenario}\n${all}` : `passed ${scenario}`);
  if (!failed) passed++;
}
console.log(`${passed} of ${SCENARIOS.length} server scenarios passed.`);
await Promise.all([handler.close(), ptcRuntime.dispose()]);
process.exit(passed === SCENARIOS.length ? 0 : 1);
