// What `serve` does alike on stdio and over HTTP.
import { ignore } from '../core/async.js';
import type { InputError } from '../core/files.js';
import type { McpOptions } from '../mcp.js';
import { passProgress, passQuestion } from '../serve/client-hooks.js';
import { type Setup, withRuntime } from './runtime.js';
import type { Servers } from './servers.js';
import { type RuntimeFlags, startRuntime } from './start-runtime.js';
import { type ListFlags, ToolLists } from './tool-lists.js';

export interface ServeFlags extends RuntimeFlags, ListFlags {
  retainState?: boolean;
}

export interface Serving {
  setup: Setup;
  servers: Servers;
  lists: ToolLists;
  /** Gives the error for an entry of the lists that matches no tool. */
  findSlip(): InputError | undefined;
  /** Throws that error, once the servers have started. */
  checkLists(): Promise<void>;
  /** Sets what hears that a server's tools have changed. */
  onChange(listener: () => void): void;
}

/** Starts a runtime and the tools, whose servers' questions and progress go to our client, for as long as `use` runs. */
export function withServing(flags: ServeFlags, use: (serving: Serving) => Promise<void>): Promise<void> {
  const { language = flags.backend === 'node' ? 'typescript' : 'python', retainState } = flags;
  const lists = new ToolLists(flags);
  let changed = ignore;
  let mask = (text: string): string => text;
  const mcpOptions: McpOptions = {
    ...flags.mcpOptions,
    onChange: () => changed(),
    onElicit: passQuestion,
    onProgress: (progress, call) => passProgress(progress, call, mask),
  };

  return withRuntime({ ...flags, mcpOptions }, startRuntime(flags, { language, retainState }), (setup, servers) => {
    mask = (text) => setup.tools.mask(text);
    const absent = () => servers.absent().map(([name]) => name);
    const findSlip = () => lists.findSlip(setup.tools, absent());
    async function checkLists(): Promise<void> {
      await servers.started();
      const slip = findSlip();
      if (slip) throw slip;
    }
    function onChange(listener: () => void): void {
      changed = listener;
    }
    return use({ setup, servers, lists, findSlip, checkLists, onChange });
  });
}
