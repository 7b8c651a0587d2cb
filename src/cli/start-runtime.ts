// This imports little, so that the rest of the library can load while the backend's processes start.
import { accessSync, constants, mkdirSync } from 'node:fs';
import { ignore } from '../core/async.js';
import { messageOf } from '../core/errors.js';
import { InputError } from '../core/files.js';
import type { SandboxMode } from '../core/runtime.js';
import { type BuiltInRuntime, createRuntime } from '../runtime/create.js';
import type { RuntimeOptions } from '../runtime/options.js';
import type { SourceFlags } from './sources.js';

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

/** The result is for `withRuntime`, which reports a failure. */
export function startRuntime(flags: RuntimeFlags, extra: RuntimeOptions): Promise<BuiltInRuntime> {
  const { backend, pythonBin, sandbox: sandboxMode } = flags;
  const options = {
    ...extra,
    backend,
    pythonBin,
    packages: flags.packages,
    packageSource: flags.packageSource,
    sandboxMode,
    minEnforcement: flags.minEnforcement,
    ...deadlines(flags.timeout),
  };
  if (flags.out !== undefined) checkOut(flags.out);
  const starting = createRuntime(options);
  starting.catch(ignore);
  return starting;
}

/** `--timeout` may be longer than a runtime usually allows. */
export function deadlines(timeoutMs: number | undefined): Pick<RuntimeOptions, 'timeoutMs' | 'maxTimeoutMs'> {
  return { timeoutMs, maxTimeoutMs: Math.max(600_000, timeoutMs ?? 0) };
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
