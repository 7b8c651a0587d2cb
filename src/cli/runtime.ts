import { accessSync, constants, mkdirSync } from 'node:fs';
import { ignore } from '../core/async.js';
import { messageOf } from '../core/errors.js';
import { InputError } from '../core/files.js';
import type { SandboxMode } from '../core/runtime.js';
import {
  type BuiltInRuntime,
  createRuntime,
  type PtcContext,
  type RuntimeOptions,
  type ToolRegistry,
} from '../index.js';
import type { Servers } from './servers.js';
import { type SourceFlags, withTools } from './sources.js';

export interface RuntimeFlags extends SourceFlags {
  language?: RuntimeOptions['language'];
  backend?: RuntimeOptions['backend'];
  pythonBin?: string;
  packages?: string[];
  packageSource?: string;
  out?: string;
  timeout?: number;
  workspace?: string;
  sandbox?: SandboxMode;
  minEnforcement?: RuntimeOptions['minEnforcement'];
  network?: boolean;
}

export type Setup = PtcContext & { ptcRuntime: BuiltInRuntime; tools: ToolRegistry };

/** Starts a runtime and the tools side by side, for as long as `use` runs. */
export async function withRuntime<T>(
  flags: RuntimeFlags,
  extra: RuntimeOptions,
  use: (setup: Setup, servers: Servers) => Promise<T>,
): Promise<T> {
  const { backend, pythonBin, timeout: timeoutMs, workspace, sandbox: sandboxMode, network } = flags;
  const options = {
    ...extra,
    backend,
    pythonBin,
    packages: flags.packages,
    packageSource: flags.packageSource,
    sandboxMode,
    minEnforcement: flags.minEnforcement,
    timeoutMs,
    maxTimeoutMs: Math.max(600_000, timeoutMs ?? 0),
  };
  if (flags.out !== undefined) checkOut(flags.out);
  const starting = createRuntime(options);
  const started = starting.catch(ignore);
  try {
    return await withTools(flags, async ({ tools, rules, servers }) => {
      const ptcRuntime = await checked(starting, workspace);
      return use({ ...rules, ptcRuntime, tools, workingDirectory: workspace, sandboxPolicy: { network } }, servers);
    });
  } finally {
    await (await started)?.dispose();
  }
}

/** Checked before any program runs, since by the time it has files it may have had its effects. */
function checkOut(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
  } catch (error) {
    throw new InputError(`--out needs a folder that can be written: ${messageOf(error)}`);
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
