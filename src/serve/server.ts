import { type CallToolRequestParams, type CallToolResult, Server } from '@modelcontextprotocol/server';
import { untilAborted } from '../core/async.js';
import { messageOf } from '../core/errors.js';
import { packageVersion } from '../core/package.js';
import { FILES_DROPPED, saveFiles } from '../core/save-files.js';
import { serverInstructions } from '../core/sections.js';
import { type AgentId, type PtcExecutor, type RunFile, renderPrompt } from '../index.js';
import { reportCalls } from './client-hooks.js';
import { Conversation } from './conversation.js';
import { park, unpark } from './parking.js';
import { listTools } from './run-code-listing.js';

/** What the one client on stdio is served. */
export interface Served {
  /** For approvals to reach the client, its `approve` is `askClient`. */
  executor: PtcExecutor;
  /** Whether a program by itself can change and reach nothing. */
  sealed: boolean;
  agent?: AgentId;
  /** The folder for the files that programs attach. */
  out?: string;
  sources?: LateSources;
}

/** Sources whose tools may not be there yet. */
export interface LateSources {
  /** The names of those that are starting. */
  starting(): string[];
  /** Waits for them a moment. */
  briefly(): Promise<void>;
  /** Waits for those that a program needs, and resolves to a note on each that is missing. */
  neededBy(code: string): Promise<string[]>;
}

/** An MCP server with `run_code` and the direct tools. The SDK's high-level server would validate and list them in its own way. */
export function runCodeServer(served: Served): Server {
  const { executor, agent, sources } = served;
  const server = new Server(
    { name: 'polyptc', version: packageVersion() },
    { capabilities: { tools: { listChanged: true } }, instructions: instructionsOf(served) },
  );
  let isFirstCall = true;

  async function call({ name, arguments: given }: CallToolRequestParams, signal: AbortSignal): Promise<CallToolResult> {
    const needed = sources?.neededBy(name === 'run_code' ? String(given?.code) : name);
    const missing = needed ? await untilAborted(needed, signal) : [];
    // Tools that came before the model's first program are no news to it.
    if (isFirstCall) executor.repin(agent);
    isFirstCall = false;
    const { id } = Conversation.current() as Conversation;
    const calls = [{ id, name, arguments: given ?? {} }];
    const { results, additionalContexts } = await executor
      .execute({ calls, agent, signal, sideBySide: true })
      .finally(reportCalls(executor, id));
    const content = [...results, ...additionalContexts].flatMap((each) => each.content);
    const saved = await handOver(
      results.flatMap(({ run }) => run?.files ?? []),
      served.out,
    );
    const notes = [...saved, ...missing].map((text) => ({ type: 'text', text }) as const);
    return { content: [...content, ...notes], isError: results.some(({ isError }) => isError) };
  }

  server.setRequestHandler('tools/list', async () => {
    await sources?.briefly();
    return { tools: listTools(executor.renderRequest(agent), served.sealed, sources?.starting() ?? []) };
  });
  server.setRequestHandler('tools/call', async ({ params }, { mcpReq }) => {
    const state = mcpReq.requestState();
    const conversation =
      state === undefined
        ? new Conversation((signal) => call(params, signal), server.getClientCapabilities())
        : unpark(state, served);
    const result = await conversation.serve(mcpReq);
    if (result.resultType === 'input_required') park(conversation, served);
    return result;
  });
  return server;
}

/** A client may show the model anything in a result, so that holds only where the files are. */
async function handOver(files: readonly RunFile[], out: string | undefined): Promise<string[]> {
  if (files.length === 0) return [];
  if (out === undefined) return [`${FILES_DROPPED} \`polyptc serve --out DIR\` would save them.`];
  try {
    return [(await saveFiles(files, out)).map((path) => `Saved ${path}`).join('\n')];
  } catch (error) {
    return [`Note: the files could not all be saved: ${messageOf(error)}`];
  }
}

/** A client reads them once, so while tools are still to come they teach the lookup. */
function instructionsOf({ executor, agent, sources }: Served): string {
  if (!sources?.starting().length) return serverInstructions(executor.prompt(agent));
  const guide = serverInstructions(renderPrompt({ ...executor.renderRequest(agent), tools: [], sdk: 'index' }));
  return `${guide}\n\nThe description of run_code lists the tools, and so does \`await sdk.search("")\`.`;
}
