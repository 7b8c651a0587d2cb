import { Server, type ServerContext } from '@modelcontextprotocol/server';
import { ignore } from '../core/async.js';
import { packageVersion } from '../core/package.js';
import type { PtcExecutor } from '../index.js';
import { listRunCode } from './run-code-listing.js';

export interface Served {
  executor: PtcExecutor;
  /** Whether a program by itself can change and reach nothing. */
  sealed: boolean;
}

const PROGRESS_MS = 100;
// Clients give up on a silent request, and most start their clock again at each notice.
const HEARTBEAT_MS = 5000;

/** An MCP server with one tool, `run_code`. The SDK's high-level server would validate and list it in its own way. */
export function runCodeServer({ executor, sealed }: Served): Server {
  const server = new Server(
    { name: 'polyptc', version: packageVersion() },
    { capabilities: { tools: { listChanged: true } }, instructions: executor.prompt().sections.at(-1)?.text },
  );
  server.setRequestHandler('tools/list', () => ({
    tools: [listRunCode(executor.renderRequest(), sealed)],
  }));
  server.setRequestHandler('tools/call', async ({ params }, { mcpReq }) => {
    const id = `mcp-${mcpReq.id}`;
    const stopReporting = reportProgress(executor, id, mcpReq);
    const calls = [{ id, name: params.name, arguments: { description: '', ...params.arguments } }];
    const { results, additionalContexts } = await executor
      .execute({ calls, signal: mcpReq.signal })
      .finally(stopReporting);
    const content = [...results, ...additionalContexts].flatMap((each) => each.content);
    return { content, isError: results.some(({ isError }) => isError) };
  });
  return server;
}

/** Returns what stops reporting. */
function reportProgress(executor: PtcExecutor, callId: string, { _meta, notify }: ServerContext['mcpReq']): () => void {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return ignore;
  let [progress, started, reportedAt] = [0, 0, -Infinity];
  let message = 'The program is running';
  function report(): void {
    reportedAt = performance.now();
    const params = { progressToken, progress: ++progress, message };
    notify({ method: 'notifications/progress', params }).catch(ignore);
  }
  const heartbeat = setInterval(report, HEARTBEAT_MS);
  const stopListening = executor.on('tool/ptc-dispatch-start', ({ parentCallId, name }) => {
    if (parentCallId !== callId) return;
    message = `Call ${++started}: ${name}`;
    if (performance.now() - reportedAt >= PROGRESS_MS) report();
  });
  return () => {
    clearInterval(heartbeat);
    stopListening();
  };
}
