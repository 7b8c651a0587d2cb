import { ignore } from '../core/async.js';
import { messageOf } from '../core/errors.js';
import { InputError } from '../core/files.js';
import type { SandboxMode } from '../core/runtime.js';
import type { PtcContext } from '../executor/toolbox.js';
import { type BuiltInRuntime, createRuntime } from '../runtime/create.js';
import { type RuntimeOptions, resolveSettings } from '../runtime/options.js';
import { resolveRequest } from '../runtime/resolve.js';
import { type SourceFlags, withTools } from './sources.js';

export interface RuntimeFlags extends SourceFlags {
  language?: RuntimeOptions['language'];
  backend?: RuntimeOptions['backend'];
  pythonBin?: string;
  timeout?: number;
  workspace?: string;
  sandbox?: SandboxMode;
  network?: boolean;
}

export type Setup = PtcContext & { ptcRuntime: BuiltInRuntime };

/** Starts a runtime and the tools side by side, for as long as `use` runs. */
export async function withRuntime<T>(
  flags: RuntimeFlags,
  extra: RuntimeOptions,
  use: (setup: Setup) => Promise<T>,
): Promise<T> {
  const { backend, pythonBin, timeout: timeoutMs, workspace, sandbox: sandboxMode, network } = flags;
  const options = {
    ...extra,
    backend,
    pythonBin,
    sandboxMode,
    timeoutMs,
    maxTimeoutMs: Math.max(600_000, timeoutMs ?? 0),
  };
  try {
    resolveRequest({ program: '', bindings: [], cwd: workspace }, resolveSettings(options));
  } catch (error) {
    throw new InputError(messageOf(error).replace(/^cwd/, '--workspace'));
  }
  const starting = createRuntime(options);
  const started = starting.catch(ignore);
  try {
    return await withTools(flags, async (tools) =>
      use({ ptcRuntime: await starting, tools, workingDirectory: workspace, sandboxPolicy: { network } }),
    );
  } finally {
    await (await started)?.dispose();
  }
}
