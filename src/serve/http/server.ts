import { type Tool as ListedTool, ProtocolError, Server } from '@modelcontextprotocol/server';
import { packageVersion } from '../../core/package.js';
import { serverInstructions } from '../../core/sections.js';
import { renderPrompt } from '../../index.js';
import { listTools } from '../run-code-listing.js';
import { agentOf } from './agents.js';
import { serveCall } from './call.js';
import type { Exchange } from './exchange.js';
import { readResource } from './files.js';
import { toRefusal } from './refusal.js';

const CONVERSATION = {
  type: 'string',
  description: 'The handle from an earlier result, to go on with its variables. Leave it out to start with none.',
};

/** The SDK has a server made for each request. No prompt is pinned, since a tenant's clients come and go. */
export async function serverFor(exchange: Exchange): Promise<Server> {
  const { service, identity, message, session } = exchange;
  const { executor, sources } = service;
  const tools = () => guarded(exchange, () => executor.renderRequest(agentOf(identity.tenant)));
  const isGreeting = message.method === 'initialize' || message.method === 'server/discover';
  const instructions = isGreeting ? serverInstructions(renderPrompt(await tools())) : undefined;
  const server = new Server(
    { name: 'polyptc', version: packageVersion() },
    { capabilities: { tools: {}, resources: {} }, instructions },
  );

  server.setRequestHandler('tools/list', async () => {
    await sources?.briefly();
    const listed = listTools(await tools(), service.sealed, sources?.starting() ?? []);
    return { tools: service.retainsState && !session ? listed.map(withHandle) : listed };
  });
  server.setRequestHandler('tools/call', ({ params }, { mcpReq }) => serveCall(exchange, server, params, mcpReq));
  // A file is reached by the link in its result, and is in no list.
  server.setRequestHandler('resources/list', () => ({ resources: [] }));
  server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [] }));
  server.setRequestHandler('resources/read', ({ params }) =>
    guarded(exchange, () => readResource(exchange, params.uri)),
  );
  return server;
}

/** The SDK would send the client whatever a hook or the store threw, and the log would not hear of it. */
async function guarded<T>(exchange: Exchange, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof ProtocolError) throw error;
    const refusal = toRefusal(error, exchange.service.traffic.leaving);
    exchange.call = Promise.resolve({ outcome: 'refused', refusal });
    throw refusal;
  }
}

function withHandle(tool: ListedTool): ListedTool {
  const { name, inputSchema } = tool;
  if (name !== 'run_code') return tool;
  return {
    ...tool,
    inputSchema: { ...inputSchema, properties: { ...inputSchema.properties, conversation: CONVERSATION } },
  };
}
