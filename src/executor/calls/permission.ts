import { untilAborted } from '../../core/async.js';
import { messageOf } from '../../core/errors.js';
import type { ApprovalRequest, Hooks, ToolCall } from '../hooks.js';
import { CallFailure } from './outcome.js';

/** Policy, approval, then guards. Throws a CallFailure unless the call may go ahead. */
export async function seekPermission(call: ToolCall, hooks: readonly Hooks[], mustAsk: boolean): Promise<void> {
  let ask: { reason?: string } | undefined = mustAsk ? {} : undefined;
  for (const holder of hooks) {
    if (holder.policy === undefined) continue;
    const answer = await consult(call, () => holder.policy?.(call));
    const { decision, reason } =
      typeof answer === 'object' && answer !== null ? answer : { decision: answer, reason: undefined };
    if (decision === 'ask') ask = { reason };
    else if (decision === 'deny') throw denial(call, reason ?? 'policy does not allow it');
    else if (decision !== 'allow') throw denial(call, 'the policy hook must answer "allow", "deny" or "ask"');
  }
  if (ask) await seekApproval({ ...call, ...ask }, hooks);
  for (const guard of hooks.flatMap(({ guards = [] }) => guards)) {
    const objection = await consult(call, () => guard(call));
    if (objection !== undefined) throw denial(call, String(objection));
  }
}

export async function seekApproval(request: ApprovalRequest, hooks: readonly Hooks[]): Promise<void> {
  const approver = hooks.find((holder) => holder.approve);
  const what = request.escalation ? `the ${request.escalation} sandbox` : 'it';
  if (approver === undefined) throw denial(request, `${what} needs approval, and there is nobody to ask`);
  if ((await consult(request, () => approver.approve?.(request))) !== true)
    throw denial(request, `${what} was not approved`);
}

async function consult<T>(call: ToolCall, hook: () => T | PromiseLike<T>): Promise<T> {
  try {
    call.signal.throwIfAborted();
    return await untilAborted(Promise.resolve(hook()), call.signal);
  } catch (error) {
    throw call.signal.aborted ? notDispatched() : denial(call, messageOf(error));
  }
}

function denial({ name }: ToolCall, reason: string): CallFailure {
  return new CallFailure('DENIED', `${name} was denied: ${reason}`);
}

export function notDispatched(): CallFailure {
  return new CallFailure('ABORTED_BEFORE_DISPATCH', 'tool call aborted before dispatch');
}
