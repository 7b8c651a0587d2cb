// Where a program runs, and what it may reach.
import { existsSync, realpathSync } from 'node:fs';
import { untilAborted } from '../core/async.js';
import { WorkspaceError } from '../core/errors.js';
import { isInside } from '../core/paths.js';
import { type PtcRunRequest, SANDBOX_MODES, type SandboxMode, type SandboxPolicy } from '../core/runtime.js';
import type { RunStore } from '../core/store.js';
import { RUN_CODE } from '../tools/define.js';
import type { Agent } from './agent.js';
import type { Run } from './run.js';
import type { Toolbox } from './toolbox.js';

export type RunSetting = Pick<PtcRunRequest, 'cwd' | 'sandboxPolicy' | 'stateOwner'>;

export async function settingOf(
  run: Run,
  escalation: SandboxMode | undefined,
  stateOwner: object | undefined,
): Promise<RunSetting> {
  const { workingDirectory, sandboxPolicy } = run.toolbox.ctx;
  const { agentId, pass } = run.caller;
  const cwd =
    typeof workingDirectory === 'function'
      ? await untilAborted(Promise.resolve(workingDirectory(agentId)), run.signal)
      : workingDirectory;
  checkStoreIsOutside(pass?.setup.store, sandboxPolicy?.workspaceRoot ?? cwd);
  const standing = standingPolicy(run);
  return { cwd, sandboxPolicy: standing && { ...standing, mode: escalation ?? standing.mode }, stateOwner };
}

/** Tells the host's developer, who set the runtime's `cwd` as `workingDirectory`. */
export function warnOfWorkspace(error: WorkspaceError): void {
  error.message = error.message.replace(/^cwd/, 'workingDirectory');
  process.emitWarning(error.message, { code: 'INVALID_WORKSPACE' });
}

/** The mode in which an agent starts its programs. `setSandboxMode` does not reach program tools. */
export function standingMode(agent: Agent, { name, ctx }: Toolbox): SandboxMode | undefined {
  return (name === RUN_CODE ? agent.mode : undefined) ?? ctx.sandboxPolicy?.mode ?? ctx.ptcRuntime.sandboxMode;
}

/** What a run gets without asking. Another process may not know that its agent's mode was narrowed. */
export function standingPolicy({ agent, toolbox, caller }: Run): SandboxPolicy | undefined {
  const { sandboxPolicy } = toolbox.ctx;
  const mode = standingMode(agent, toolbox);
  const began = toolbox.name === RUN_CODE ? caller.pass?.setup.request.sandbox : undefined;
  if (began === undefined) return mode && { ...sandboxPolicy, mode };
  return {
    ...sandboxPolicy,
    mode: mode === undefined || isWider(mode, began.mode) ? began.mode : mode,
    network: sandboxPolicy?.network && began.network,
  };
}

export function isWider(mode: SandboxMode | undefined, than: SandboxMode | undefined): boolean {
  return SANDBOX_MODES.indexOf(mode ?? 'read-only') > SANDBOX_MODES.indexOf(than ?? 'read-only');
}

/** Programs may read their workspace. A store has every agent's results, and the secret with which a service signs. */
export function checkStoreIsOutside(store: RunStore | undefined, workspace: unknown): void {
  // The runtime refuses a folder that does not exist, and says so.
  if (store?.file === undefined || typeof workspace !== 'string' || !existsSync(workspace)) return;
  if (!isInside(realpathSync(workspace), store.file)) return;
  throw new WorkspaceError(
    "The store's file is inside the workspace, where any program could read every agent's runs. Keep the store in another folder.",
  );
}
