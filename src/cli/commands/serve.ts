import { finished } from 'node:stream/promises';
import type { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { ignore, untilAborted } from '../../core/async.js';
import { InputError } from '../../core/files.js';
import { nearest } from '../../core/nearest.js';
import { PtcExecutor, type ToolRegistry } from '../../index.js';
import { runCodeServer } from '../../serve/server.js';
import { type RuntimeFlags, withRuntime } from '../runtime.js';
import { requireSource } from '../sources.js';
import { interruption } from '../terminal.js';

interface ServeFlags extends RuntimeFlags {
  allow?: string[];
  deny?: string[];
  retainState?: boolean;
}

export async function serve(flags: ServeFlags): Promise<void> {
  requireSource(flags, ' or --tools MODULE');
  const { language = flags.backend === 'node' ? 'typescript' : 'python', retainState } = flags;
  const signal = interruption();
  let server: Server | undefined;
  const onChange = (): void => void server?.sendToolListChanged().catch(ignore);

  await withRuntime({ ...flags, onChange }, { language, retainState }, async (setup) => {
    const scope = {
      allow: patterns('--allow', flags.allow, setup.tools),
      deny: patterns('--deny', flags.deny, setup.tools),
    };
    const executor = new PtcExecutor({ ...setup, scope: () => scope });
    const sealed = setup.ptcRuntime.sandboxMode === 'read-only' && !flags.network;
    const connection = serveStdio(() => {
      server = runCodeServer({ executor, sealed });
      return server;
    });
    await untilAborted(finished(process.stdin), signal).catch(ignore);
    await Promise.all([connection.close(), executor.dispose()]);
  });
}

/** A slip in a deny list would leave a tool open, so each entry has to match something. */
function patterns(flag: string, lists: string[] | undefined, tools: ToolRegistry): RegExp[] | undefined {
  const names = tools.visible().map(({ name }) => name);
  return lists
    ?.flatMap((list) => list.split(','))
    .map((glob) => {
      const pattern = new RegExp(`^${glob.trim().replace(/\W/g, (char) => (char === '*' ? '.*' : `\\${char}`))}$`, 's');
      if (names.some((name) => pattern.test(name))) return pattern;
      const near = nearest(glob, names) ?? names.find((name) => name.endsWith(`__${glob}`));
      throw new InputError(
        `${flag} ${glob} matches no tool. ${near ? `Did you mean ${near}?` : '`polyptc render --sdk index` lists them.'}`,
      );
    });
}
