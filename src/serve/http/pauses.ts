// A pause reaches a 2026 client as `input_required`. Its `requestState` names the batch, so any replica takes the answers.
import { createHash, randomUUID } from 'node:crypto';
import type { ElicitResult, InputRequiredResult } from '@modelcontextprotocol/server';
import { isRecord } from '../../core/json/value.js';
import type { Approval, PendingApproval } from '../../index.js';
import { approvalForm, toApproval } from '../client-hooks.js';
import type { Exchange } from './exchange.js';
import type { Plan } from './plan.js';
import { invalidParams } from './refusal.js';

export interface State extends Pick<Plan, 'id'> {
  conversation?: string;
  decisions: Record<string, Approval>;
  /** Makes the state useless from now on. Throws if another request got there first. */
  spend(): Promise<void>;
}

const SPENT = 'This requestState has been used already.';

export function askForInput(
  { seals, service }: Exchange,
  { id, conversation }: Plan,
  approvals: PendingApproval[],
): InputRequiredResult {
  const requests = approvals.map((approval) => [
    approval.id,
    { method: 'elicitation/create', params: approvalForm(approval, service.mask) },
  ]);
  const state = { nonce: randomUUID(), id, conversation, approvals: approvals.map((approval) => approval.id) };
  return {
    resultType: 'input_required',
    inputRequests: Object.fromEntries(requests),
    requestState: seals.seal('state', state),
  };
}

/**
 * Resolves to nothing if we did not seal the state for this tenant. A state is spent only once there is an answer
 * to give, so that a replica which dies does not take it along. After that, only an exact retry may bring it.
 */
export async function openState(
  { seals, message, service }: Exchange,
  key: string | undefined,
): Promise<State | undefined> {
  const sealed = seals.open('state', message.params?.requestState);
  if (sealed === undefined) return undefined;
  const answers = isRecord(message.params?.inputResponses) ? message.params.inputResponses : {};
  const answered = sealed.approvals.filter((id) => isRecord(answers[id]) && typeof answers[id].action === 'string');
  const decisions = Object.fromEntries(answered.map((id) => [id, toApproval(answers[id] as ElicitResult)]));
  const name = `state ${sealed.nonce}`;
  const use = createHash('sha256')
    .update(JSON.stringify([key ?? randomUUID(), decisions]))
    .digest();
  const checkUse = (first: Uint8Array | undefined): void => {
    if (first && !use.equals(first)) throw invalidParams(SPENT);
  };
  checkUse(await service.store.recall(name));
  return { ...sealed, decisions, spend: () => service.store.keep(name, use, service.lifetimeMs).then(checkUse) };
}
