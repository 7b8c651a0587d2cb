import { ignore } from '../core/async.js';
import { messageOf } from '../core/errors.js';
import { InputError } from '../core/files.js';
import type { BuiltInRuntime, PtcContext, ToolRegistry } from '../index.js';
import type { Servers } from './servers.js';
import { withTools } from './sources.js';
import type { RuntimeFlags } from './start-runtime.js';

export type Setup = PtcContext & { ptcRuntime: BuiltInRuntime; tools: ToolRegistry };

/** Gathers the tools while the runtime starts, and keeps both for as long as `use` runs. */
export async function withRuntime<T>(
  flags: RuntimeFlags,
  starting: Promise<BuiltInRuntime>,
  use: (setup: Setup, servers: Servers) => Promise<T>,
): Promise<T> {
  const { workspace, network } = flags;
  try {
    return await withTools(flags, async ({ tools, rules, servers }) => {
      const ptcRuntime = await checked(starting, workspace);
      return use({ ...rules, ptcRuntime, tools, workingDirectory: workspace, sandboxPolicy: { network } }, servers);
    });
  } finally {
    await (await starting.catch(ignore))?.dispose();
  }
}

/** The library refuses a bad option with a TypeError, which on the command line is bad usage. */
async function checked(starting: Promise<BuiltInRuntime>, workspace: string | undefined): Promise<BuiltInRuntime> {
  try {
    const runtime = await starting;
    runtime.resolve({ program: '', bindings: [], cwd: workspace });
    return runtime;
  } catch (error) {
    throw error instanceof TypeError ? new InputError(messageOf(error).replace(/^cwd/, '--workspace')) : error;
  }
}
