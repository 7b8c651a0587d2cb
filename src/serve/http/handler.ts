import type { PtcExecutor } from '../../index.js';
import type { LateSources } from '../server.js';
import type { McpHandlerOptions } from './options.js';
import { createService } from './service.js';

/** Answers MCP requests at whatever path it is given them, and health checks at a path that ends in `/healthz`. */
export interface McpHandler {
  (request: Request): Promise<Response>;
  /** The same, for servers that take an object. */
  fetch(request: Request): Promise<Response>;
  /** For its events. */
  executor: PtcExecutor;
  /** Drains: new calls get 503, and running ones finish or are handed over. The runtime and the store stay yours. */
  close(): Promise<void>;
}

/** An MCP server with `run_code`, for many tenants, as a `fetch` handler. Any number of replicas may share its store. */
export function createMcpHandler(options: McpHandlerOptions): McpHandler {
  return createHandler(options);
}

export function createHandler(options: McpHandlerOptions, sources?: LateSources): McpHandler {
  const service = createService(options, sources);
  const { executor, traffic, usage } = service;
  // Those who import `polyptc/mcp` only to connect to servers do not load the SDK's server.
  const starting = import('./endpoint.js').then(({ createEndpoint }) => createEndpoint(service));
  const fetch = async (request: Request): Promise<Response> => (await starting).fetch(request);
  let closing: Promise<void> | undefined;

  async function close(): Promise<void> {
    await traffic.drain(() => executor.dispose());
    // The last results are still on their way to their responses.
    await new Promise(setImmediate);
    await Promise.all([usage.close(), (await starting).close()]);
  }
  return Object.assign(fetch, { fetch, executor, close: () => (closing ??= close()) });
}
