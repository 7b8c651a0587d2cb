import { finished } from 'node:stream/promises';
import type { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { deferred, ignore, untilAborted } from '../../core/async.js';
import { PtcExecutor } from '../../index.js';
import { askClient } from '../../serve/client-hooks.js';
import { runCodeServer } from '../../serve/server.js';
import { type ServeFlags, withServing } from '../serving.js';
import { requireSource } from '../sources.js';
import { interruption } from '../terminal.js';

const AGENT = 'stdio';
// Servers that are starting take the processor, so a client that is already waiting is answered first.
const CONNECT_AFTER_MS = 50;

export async function serve(flags: ServeFlags): Promise<void> {
  requireSource(flags, ' or --tools MODULE');
  const signal = interruption();

  await withServing(
    { ...flags, connectsLater: true },
    async ({ setup, servers, lists, findSlip, checkLists, onChange }) => {
      const { tools } = setup;
      if (findSlip()) await checkLists();

      const mask = (text: string) => tools.mask(text);
      tools.setScope(AGENT, lists.scope);
      const policy = lists.policy(setup.policy);
      const executor = new PtcExecutor({ ...setup, policy, approve: (request) => askClient(request, mask) });
      const sealed = setup.ptcRuntime.sandboxMode === 'read-only' && !flags.network;
      const slipped = deferred();
      let server: Server | undefined;
      onChange(() => {
        if (!findSlip()) return void server?.sendToolListChanged().catch(ignore);
        // At once, since a program may be waiting for the very tool that was meant to be withheld.
        void executor.dispose();
        slipped.resolve();
      });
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
