import type { SandboxMode } from '../core/runtime.js';
import { seekApproval } from './calls/approval.js';
import { CallFailure } from './calls/outcome.js';
import type { Run } from './run.js';
import { isWider, standingPolicy } from './setting.js';

/** Resolves to the wider mode that was approved, or to nothing if none was asked for. */
export async function escalate(run: Run): Promise<SandboxMode | undefined> {
  const { args, call, caller, toolbox, signal } = run;
  const { sandbox_permissions: wanted, justification: reason } = args;
  const { maxSandboxMode } = toolbox.facts;
  const standing = standingPolicy(run)?.mode;
  if (wanted === undefined) return undefined;
  if (standing === undefined) {
    throw new CallFailure('INVALID_ARGS', 'This runtime has no sandbox. Leave sandbox_permissions out.');
  }
  if (!isWider(wanted, standing)) return undefined;
  if (isWider(wanted, maxSandboxMode)) {
    const fix = isWider(maxSandboxMode, standing) ? `The widest is ${maxSandboxMode}` : 'Leave sandbox_permissions out';
    throw new CallFailure('DENIED', `${toolbox.name} was denied: the ${wanted} sandbox is not offered. ${fix}.`);
  }
  if (!reason?.trim()) {
    throw new CallFailure(
      'INVALID_ARGS',
      `sandbox_permissions ${wanted} needs a justification: say why, in one sentence.`,
    );
  }
  const request = { ...call.forHooks(), name: toolbox.name, arguments: args, signal, reason, escalation: wanted };
  await seekApproval(call, request, caller.hooks);
  return wanted;
}
