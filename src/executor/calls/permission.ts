import { ignore, onAbort, untilAborted } from '../../core/async.js';
import { messageOf } from '../../core/errors.js';
import { canonicalJson } from '../../core/json/codec.js';
import { isRecord } from '../../core/json/value.js';
import type { ToolContext } from '../../tools/define.js';
import type { Approval, ApprovalRequest, Hooks, ToolCall } from '../hooks.js';
import type { Call } from './call.js';
import { CallFailure, NOT_DISPATCHED } from './outcome.js';

/** A run's approvals, by call: each resolves to the denial, or to nothing if it was not denied. */
export type Denials = Map<string, Promise<CallFailure | undefined>>;

export function needsPermission({ tool, group }: Call): boolean {
  return Boolean(tool.needsApproval) || group.caller.hooks.some(({ policy, guards }) => policy || guards);
}

/** Policy, approval, then guards. Throws a CallFailure unless the call may go ahead. */
export async function seekPermission(call: Call, context: ToolContext): Promise<void> {
  const { hooks } = call.group.caller;
  const request = call.forHooks();
  const question = await askPolicy(call, request, context);
  if (question) await seekApproval(call, { ...request, ...question }, hooks);
  for (const guard of hooks.flatMap(({ guards = [] }) => guards)) {
    const objection = await consult(call, () => guard(request));
    if (objection !== undefined) throw denial(request, String(objection));
  }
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
  let question: { reason?: string } | undefined = asks ? {} : undefined;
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

/** Asks a person, unless an identical call of this run was denied. Throws a CallFailure unless it is approved. */
export async function seekApproval(call: Call, request: ApprovalRequest, hooks: readonly Hooks[]): Promise<void> {
  const approver = hooks.find((holder) => holder.approve);
  if (approver === undefined) throw denial(request, `${subject(request)} needs approval, and there is nobody to ask`);
  const denials: Denials = call.group.run?.denials ?? new Map();
  const key = canonicalJson([request.name, request.escalation ?? null, call.args]);
  // An identical call waits for the answer to the one before it.
  const earlier = denials.get(key) ?? Promise.resolve(undefined);
  const answer = earlier.then((denied) => denied ?? ask(approver, request, call.group.caller.config.approvalTimeoutMs));
  denials.set(key, answer.catch(ignore) as Promise<CallFailure | undefined>);
  call.group.countApproval(call, 1);
  try {
    const denied = await untilAborted(answer, request.signal);
    if (denied) throw denied;
  } catch (error) {
    if (request.signal.aborted) throw NOT_DISPATCHED;
    throw error instanceof CallFailure ? error : denial(request, messageOf(error));
  } finally {
    call.group.countApproval(call, -1);
  }
}

async function ask(approver: Hooks, request: ApprovalRequest, timeoutMs: number): Promise<CallFailure | undefined> {
  request.signal.throwIfAborted();
  const unwanted = new AbortController();
  const stopListening = onAbort(request.signal, () => unwanted.abort());
  const timer = setTimeout(() => unwanted.abort(), timeoutMs);
  try {
    const answer = approver.approve?.(Object.freeze({ ...request, signal: unwanted.signal }));
    return readApproval(request, await untilAborted(Promise.resolve(answer), unwanted.signal));
  } catch (error) {
    if (request.signal.aborted || !unwanted.signal.aborted) throw error;
    return denial(request, `nobody answered the request for approval within ${timeoutMs} ms`);
  } finally {
    clearTimeout(timer);
    stopListening();
  }
}

function readApproval(request: ApprovalRequest, answer: Approval | undefined): CallFailure | undefined {
  const { approved, reason } = isRecord(answer) ? answer : { approved: answer, reason: undefined };
  if (approved === true) return undefined;
  return denial(request, `${subject(request)} was not approved${reason ? `: ${reason}` : ''}`);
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

function subject({ escalation }: ApprovalRequest): string {
  return escalation ? `the ${escalation} sandbox` : 'it';
}

function denial({ name }: { name: string }, reason: string): CallFailure {
  return new CallFailure('DENIED', `${name} was denied: ${reason}`);
}
