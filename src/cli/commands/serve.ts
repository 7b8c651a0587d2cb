import { finished } from 'node:stream/promises';
import type { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { deferred, ignore, untilAborted } from '../../core/async.js';
import { PtcExecutor } from '../../index.js';
import type { McpOptions } from '../../mcp.js';
import { askClient, passProgress, passQuestion } from '../../serve/client-hooks.js';
import { runCodeServer } from '../../serve/server.js';
import { type RuntimeFlags, withRuntime } from '../runtime.js';
import { requireSource } from '../sources.js';
import { interruption } from '../terminal.js';
import { type ListFlags, ToolLists } from '../tool-lists.js';

interface ServeFlags extends RuntimeFlags, ListFlags {
  retainState?: boolean;
}

const AGENT = 'stdio';
// Servers that are starting take the processor, so a client that is already waiting is answered first.
const CONNECT_AFTER_MS = 50;

export async function serve(flags: ServeFlags): Promise<void> {
  requireSource(flags, ' or --tools MODULE');
  const { language = flags.backend === 'node' ? 'typescript' : 'python', retainState } = flags;
  const signal = interruption();
  const lists = new ToolLists(flags);
  let onChange = ignore;
  let mask = (text: string): string => text;
  const mcpOptions: McpOptions = {
    onChange: () => onChange(),
    onElicit: passQuestion,
    onProgress: (progress, call) => passProgress(progress, call, mask),
  };

  await withRuntime(
    { ...flags, mcpOptions, connectsLater: true },
    { language, retainState },
    async (setup, servers) => {
      const { tools } = setup;
      const findSlip = () =>
        lists.findSlip(
          tools,
          servers.absent().map(([name]) => name),
        );
      async function checkLists(): Promise<void> {
        await servers.started();
        const slip = findSlip();
        if (slip) throw slip;
      }
      if (findSlip()) await checkLists();

      mask = (text) => tools.mask(text);
      tools.setScope(AGENT, lists.scope);
      const policy = lists.policy(setup.policy);
      const executor = new PtcExecutor({ ...setup, policy, approve: (request) => askClient(request, mask) });
      const sealed = setup.ptcRuntime.sandboxMode === 'read-only' && !flags.network;
      const slipped = deferred();
      let server: Server | undefined;
      onChange = () => {
        if (!findSlip()) return void server?.sendToolListChanged().catch(ignore);
        // At once, since a program may be waiting for the very tool that was meant to be withheld.
        void executor.dispose();
        slipped.resolve();
      };
      const connection = serveStdio(() => {
        server = runCodeServer({ executor, sealed, agent: AGENT, sources: servers, out: flags.out });
        return server;
      });
      setTimeout(() => servers.connect().catch(slipped.reject), CONNECT_AFTER_MS);
      await untilAborted(Promise.race([finished(process.stdin), slipped.promise]), signal).catch(ignore);
      await Promise.all([connection.close(), executor.dispose()]);
      await servers.connect();
      if (!lists.areAllMatched && !signal.aborted) await checkLists();
    },
  );
}
