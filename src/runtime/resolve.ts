import { realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { messageOf, showValue, WorkspaceError } from '../core/errors.js';
import { checkKeys } from '../core/options.js';
import { isInside } from '../core/paths.js';
import { type PtcRunRequest, type PtcRunSpec, SANDBOX_MODES, type SandboxPolicy } from '../core/runtime.js';
import { checkBindings } from './names.js';
import type { Settings } from './options.js';

export interface ResolvedSpec extends PtcRunSpec {
  readonly sandboxPolicy: Readonly<SandboxPolicy & { network: boolean }>;
  /** Where each folder that was named through a link really is. A program may use either name. */
  readonly links?: Readonly<Record<string, string>>;
}

const REQUEST_KEYS = ['program', 'bindings', 'cwd', 'timeoutMs', 'sandboxPolicy', 'stateOwner', 'signal'];
const POLICY_KEYS = ['mode', 'workspaceRoot', 'network'];

export function resolveRequest(request: PtcRunRequest, settings: Settings): ResolvedSpec {
  const { program, bindings, stateOwner, signal } = request;
  checkKeys('request', request, REQUEST_KEYS);
  if (typeof program !== 'string') refuse('program', program, 'a string');
  if (Buffer.byteLength(program) > settings.maxMessageBytes) {
    throw new RangeError(`The program is larger than maxMessageBytes (${settings.maxMessageBytes}).`);
  }
  if (stateOwner !== undefined && Object(stateOwner) !== stateOwner) refuse('stateOwner', stateOwner, 'an object');
  if (signal !== undefined && !(signal instanceof AbortSignal)) refuse('signal', signal, 'an AbortSignal');
  checkBindings(bindings);
  const timeoutMs = resolveTimeoutMs(request.timeoutMs, settings);
  return Object.freeze({ program, bindings, stateOwner, signal, timeoutMs, ...resolveConfinement(request, settings) });
}

function resolveTimeoutMs(requested: number | null | undefined, settings: Settings): number | null {
  if (requested === undefined) return settings.timeoutMs;
  if (requested === null) return null;
  if (!Number.isFinite(requested) || requested <= 0)
    refuse('timeoutMs', requested, 'a positive number, or null for no deadline');
  return Math.min(requested, settings.maxTimeoutMs);
}

function resolveConfinement(
  request: PtcRunRequest,
  settings: Settings,
): Pick<ResolvedSpec, 'cwd' | 'sandboxPolicy' | 'links'> {
  const policy: SandboxPolicy = request.sandboxPolicy ?? { mode: settings.sandboxMode };
  const { mode, network = false } = policy;
  checkKeys('sandboxPolicy', policy, POLICY_KEYS);
  if (!SANDBOX_MODES.includes(mode)) refuse('sandboxPolicy.mode', mode, `one of ${SANDBOX_MODES.join(', ')}`);
  if (typeof network !== 'boolean') refuse('sandboxPolicy.network', network, 'true or false');
  const cwd = realFolder('cwd', request.cwd);
  const workspaceRoot = realFolder('sandboxPolicy.workspaceRoot', policy.workspaceRoot) ?? cwd;
  if (cwd && workspaceRoot && mode !== 'danger-full-access' && !isInside(workspaceRoot, cwd)) {
    refuse('cwd', cwd, `a folder inside the workspace, ${workspaceRoot}`, WorkspaceError);
  }
  const links = { ...linkTo(cwd, request.cwd), ...linkTo(workspaceRoot, policy.workspaceRoot) };
  return {
    cwd: cwd ?? workspaceRoot,
    sandboxPolicy: Object.freeze({ mode, network, workspaceRoot }),
    ...(Object.keys(links).length > 0 && { links }),
  };
}

function linkTo(real: string | undefined, named: string | undefined): Record<string, string> {
  if (real === undefined || named === undefined || resolve(named) === real) return {};
  // `resolve` drops a `..` by its spelling, and may then name another folder.
  return named.split(/[\\/]/).includes('..') ? {} : { [resolve(named)]: real };
}

function realFolder(option: string, path: string | undefined): string | undefined {
  if (path === undefined) return undefined;
  try {
    if (statSync(path).isDirectory()) return realpathSync.native(path);
  } catch (error) {
    refuse(option, path, `a folder that exists (${messageOf(error)})`, WorkspaceError);
  }
  refuse(option, path, 'a folder', WorkspaceError);
}

function refuse(
  option: string,
  value: unknown,
  wanted: string,
  Refusal: new (message: string) => Error = TypeError,
): never {
  throw new Refusal(`${option} is ${showValue(value)}. Pass ${wanted}.`);
}
