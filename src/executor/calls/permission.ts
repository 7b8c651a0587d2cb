import { untilAborted } from '../../core/async.js';
import { messageOf } from '../../core/errors.js';
import { isRecord } from '../../core/json/value.js';
import type { ToolContext } from '../../tools/define.js';
import type { ToolCall } from '../hooks.js';
import { denial, putQuestion, seekApproval } from './approval.js';
import type { Call } from './call.js';
import { NOT_DISPATCHED } from './outcome.js';

export function needsPermission(call: Call): boolean {
  const { caller, owner } = call.group;
  if (owner.journal?.wasStarted(call)) return false;
  return (
    Boolean(call.tool.needsApproval) || wasAsked(call) || caller.hooks.some(({ policy, guards }) => policy || guards)
  );
}

/** Once a person has been asked, the answer holds, even if policy would no longer ask. */
function wasAsked(call: Call): boolean {
  return call.group.caller.pass?.approvals.answerTo(call) !== undefined;
}

/** Policy, approval, then guards. Throws a CallFailure unless the call may go ahead. */
export async function seekPermission(call: Call, context: ToolContext): Promise<void> {
  const { hooks, pass } = call.group.caller;
  pass?.approvals.restoreArguments(call);
  const request = call.forHooks();
  const question = await askPolicy(call, request, context);
  if (question) await seekApproval(call, { ...request, ...question }, hooks);
  for (const guard of hooks.flatMap(({ guards = [] }) => guards)) {
    const objection = await consult(call, () => guard(call.forHooks()));
    if (objection !== undefined) throw denial(request, String(objection));
  }
}

/** Puts a queued call to `approve` ahead of its turn, if policy asks for that. The answer is kept for when its turn comes. */
export async function previewPermission(call: Call): Promise<void> {
  call.group.caller.pass?.approvals.restoreArguments(call);
  const request = call.forHooks();
  const question = await askPolicy(call, request, call.forTool());
  if (question) await putQuestion(call, { ...request, ...question }, call.group.caller.hooks);
}

/** Resolves to what a person must be asked, if anything. Throws if policy denies the call. */
async function askPolicy(
  call: Call,
  request: ToolCall,
  context: ToolContext,
): Promise<{ reason?: string } | undefined> {
  const { needsApproval } = call.tool;
  const asks =
    typeof needsApproval === 'function'
      ? await consult(call, () => needsApproval(call.parsed, context))
      : needsApproval;
  let question: { reason?: string } | undefined = asks || wasAsked(call) ? {} : undefined;
  for (const holder of call.group.caller.hooks) {
    if (holder.policy === undefined) continue;
    const answer = await consult(call, () => holder.policy?.(request));
    const { decision, reason } = isRecord(answer) ? answer : { decision: answer, reason: undefined };
    if (decision === 'ask') question = { reason };
    else if (decision === 'deny') throw denial(request, reason ?? 'policy does not allow it');
    else if (decision !== 'allow') throw denial(request, 'the policy hook must answer "allow", "deny" or "ask"');
  }
  return question;
}

/** A hook that throws refuses the call. */
async function consult<T>(call: Call, hook: () => T | PromiseLike<T>): Promise<T> {
  try {
    if (call.isStopped) throw NOT_DISPATCHED;
    const answer = hook();
    return isRecord(answer) && 'then' in answer ? await untilAborted(Promise.resolve(answer), call.signal) : answer;
  } catch (error) {
    throw call.isStopped ? NOT_DISPATCHED : denial(call.tool, messageOf(error));
  }
}
