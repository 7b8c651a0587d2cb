import { onAbort, untilAborted } from '../../core/async.js';
import { messageOf } from '../../core/errors.js';
import { canonicalJson } from '../../core/json/codec.js';
import { isRecord } from '../../core/json/value.js';
import type { Decision } from '../durable/entries.js';
import type { ApprovalRequest, Hooks } from '../hooks.js';
import type { Call } from './call.js';
import { CallFailure, NOT_DISPATCHED } from './outcome.js';

const NO_STORE = "approve answered 'pause', which needs a store. Give the executor `store: await openStore('runs.db')`";

/** A run's approvals, by call: each resolves to the denial, or to nothing if it was not denied. */
export type Denials = Map<string, Promise<CallFailure | undefined>>;

/** Throws a CallFailure unless a person approves. */
export async function seekApproval(call: Call, request: ApprovalRequest, hooks: readonly Hooks[]): Promise<void> {
  const approvals = call.group.caller.pass?.approvals;
  call.group.countApproval(call, 1);
  try {
    const answer = await untilAborted(putQuestion(call, request, hooks), request.signal);
    if (answer !== 'pause') {
      if (answer) throw answer;
    } else if (approvals === undefined) throw new Error(NO_STORE);
    else {
      const denied = toDenial(request, await untilAborted(approvals.wait(call, request.escalation), request.signal));
      if (denied) throw rememberDenial(call, denied.message);
    }
  } catch (error) {
    if (request.signal.aborted) throw NOT_DISPATCHED;
    throw error instanceof CallFailure ? error : denial(request, messageOf(error));
  } finally {
    approvals?.stopWaiting(call);
    call.group.countApproval(call, -1);
  }
}

/** If a person denied the call, an identical one of its run is denied without asking. */
export function rememberDenial(call: Call, message: string): CallFailure {
  const denied = new CallFailure('DENIED', message);
  const answer = call.group.caller.pass?.approvals.answerTo(call);
  if (typeof answer === 'object' && !answer.approved) call.group.run?.denials.set(keyOf(call), Promise.resolve(denied));
  return denied;
}

/** Resolves to the denial, or to nothing if it is approved. An identical call waits for the answer to the one before it. */
export function putQuestion(
  call: Call,
  request: ApprovalRequest,
  hooks: readonly Hooks[],
): Promise<CallFailure | 'pause' | undefined> {
  const { caller, run } = call.group;
  const approvals = caller.pass?.approvals;
  const key = keyOf(call, request.escalation);
  const answering = Promise.resolve(run?.denials.get(key)).then(async (denied) => {
    const known = approvals?.answerTo(call, request.escalation);
    if (denied && typeof known !== 'object') return denied;
    const answer = known ?? (await ask(request, hooks, caller.config.approvalTimeoutMs));
    approvals?.record(call, request, answer);
    return answer === 'pause' ? answer : toDenial(request, answer);
  });
  run?.denials.set(
    key,
    answering.then(
      (answer) => (answer === 'pause' ? undefined : answer),
      () => undefined,
    ),
  );
  return answering;
}

async function ask(request: ApprovalRequest, hooks: readonly Hooks[], timeoutMs: number): Promise<Decision | 'pause'> {
  const approver = hooks.find((holder) => holder.approve);
  if (approver === undefined) throw denial(request, `${subject(request)} needs approval, and there is nobody to ask`);
  request.signal.throwIfAborted();
  const unwanted = new AbortController();
  const stopListening = onAbort(request.signal, () => unwanted.abort());
  const timer = setTimeout(() => unwanted.abort(), timeoutMs);
  try {
    const asked = Promise.resolve(approver.approve?.(Object.freeze({ ...request, signal: unwanted.signal })));
    const answer = await untilAborted(asked, unwanted.signal);
    if (answer === 'pause') return answer;
    const { approved, reason } = isRecord(answer) ? answer : { approved: answer, reason: undefined };
    return { approved: approved === true, reason: reason ? String(reason) : undefined };
  } catch (error) {
    if (request.signal.aborted || !unwanted.signal.aborted) throw error;
    return { approved: false, reason: `nobody answered within ${timeoutMs} ms` };
  } finally {
    clearTimeout(timer);
    stopListening();
  }
}

function toDenial(request: ApprovalRequest, { approved, reason }: Decision): CallFailure | undefined {
  return approved ? undefined : denial(request, `${subject(request)} was not approved${reason ? `: ${reason}` : ''}`);
}

function keyOf({ tool, args }: Call, escalation = ''): string {
  return `${JSON.stringify(tool.name)}${escalation}${canonicalJson(args)}`;
}

function subject({ escalation }: ApprovalRequest): string {
  return escalation ? `the ${escalation} sandbox` : 'it';
}

export function denial({ name }: { name: string }, reason: string): CallFailure {
  return new CallFailure('DENIED', `${name} was denied: ${reason}`);
}
