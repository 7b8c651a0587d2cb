// Where a program runs, and what it may reach.
import { existsSync, realpathSync } from 'node:fs';
import { isInside } from '../core/paths.js';
import type { PtcRunRequest, SandboxMode } from '../core/runtime.js';
import type { RunStore } from '../core/store.js';
import { standingMode } from './escalation.js';
import type { Run } from './run.js';

export type RunSetting = Pick<PtcRunRequest, 'cwd' | 'sandboxPolicy' | 'stateOwner'>;

export function settingOf(run: Run, escalation: SandboxMode | undefined, stateOwner: object | undefined): RunSetting {
  const { workingDirectory, sandboxPolicy } = run.toolbox.ctx;
  const { agentId, pass } = run.caller;
  const cwd = typeof workingDirectory === 'function' ? workingDirectory(agentId) : workingDirectory;
  checkStoreIsOutside(pass?.setup.store, sandboxPolicy?.workspaceRoot ?? cwd);
  const mode = escalation ?? standingMode(run);
  return { cwd, sandboxPolicy: mode && { ...sandboxPolicy, mode }, stateOwner };
}

/** Programs may read their workspace. A store has every agent's results, and the secret with which a service signs. */
export function checkStoreIsOutside(store: RunStore | undefined, workspace: unknown): void {
  // The runtime refuses a folder that does not exist, and says so.
  if (store?.file === undefined || typeof workspace !== 'string' || !existsSync(workspace)) return;
  if (!isInside(realpathSync(workspace), store.file)) return;
  throw new TypeError(
    "The store's file is inside the workspace, where any program could read every agent's runs. Keep the store in another folder.",
  );
}
