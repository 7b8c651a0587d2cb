// A server of the 2026-07-28 revision only: on stdio, or with --http on a loopback port.
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { createMcpHandler, Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const say = (text) => ({ content: [{ type: 'text', text }] });
const region = { type: 'object', properties: { region: { type: 'string', 'x-mcp-header': 'Region' } } };
const tools = ['greet', 'change', 'where'].map((name) => ({ name, inputSchema: region }));
const requestedSchema = { type: 'object', properties: { name: { type: 'string' } } };
let announce;

function build() {
  const capabilities = { tools: { listChanged: true } };
  const server = new Server({ name: 'modern', version: '1' }, { capabilities, instructions: 'Greet first.' });
  server.setRequestHandler('tools/list', () => ({ tools }));
  server.setRequestHandler('tools/call', async ({ params }, { mcpReq, http }) => {
    if (params.name === 'where') return say(http?.req.headers.get('mcp-param-region') ?? params.arguments.region);
    if (params.name === 'change') {
      tools.push({ name: 'added', inputSchema: region });
      await (announce ? announce() : server.sendToolListChanged());
      return say('changed');
    }
    const answer = mcpReq.inputResponses?.who;
    if (answer) return say(`${mcpReq.requestState()} ${answer.content?.name ?? answer.action}`);
    const progressToken = mcpReq._meta?.progressToken;
    const progress = { progressToken, progress: 1, total: 2, message: 'asking' };
    if (progressToken !== undefined) await mcpReq.notify({ method: 'notifications/progress', params: progress });
    const who = { method: 'elicitation/create', params: { message: 'Who?', requestedSchema } };
    return { resultType: 'input_required', inputRequests: { who }, requestState: 'Hello' };
  });
  return server;
}

if (process.argv[2] === '--http') {
  const handler = createMcpHandler(build, { legacy: 'reject' });
  announce = () => handler.notify.toolsChanged();
  const server = createServer(async (request, response) => {
    const { method, headers } = request;
    const body = method === 'POST' ? Readable.toWeb(request) : undefined;
    const answer = await handler.fetch(new Request('http://127.0.0.1/', { method, headers, body, duplex: 'half' }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    if (answer.body) Readable.fromWeb(answer.body).pipe(response);
    else response.end();
  });
  server.listen(0, '127.0.0.1', () => console.log(server.address().port));
} else serveStdio(build, { legacy: 'reject' });
