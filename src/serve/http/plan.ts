import { randomBytes, randomUUID } from 'node:crypto';
import { isRecord } from '../../core/json/value.js';
import { agentOf } from './agents.js';
import type { Exchange } from './exchange.js';
import { openState, type State } from './pauses.js';
import { keyReused, Refusal } from './refusal.js';

/** Which batch a tool call is. */
export interface Plan {
  id: string;
  conversation: string | undefined;
  /** The client's `Idempotency-Key`. */
  key: string | undefined;
  /** Set if it brings the answers to a pause. */
  state?: State;
  /** Set if it names a conversation that its tenant was never given. */
  isLost?: boolean;
}

const MAX_KEY_CHARS = 255;

/** Throws a Refusal. */
export async function planCall(exchange: Exchange): Promise<Plan> {
  const { request, message, service, identity } = exchange;
  const key = request.headers.get('idempotency-key') ?? undefined;
  if (key === '' || (key && key.length > MAX_KEY_CHARS)) {
    throw new Refusal(400, `An Idempotency-Key has 1 to ${MAX_KEY_CHARS} characters.`);
  }
  if (message.params?.requestState !== undefined) {
    const state = await openState(exchange, key);
    return { id: state?.id ?? '', conversation: state?.conversation, key, state };
  }
  const plan = { id: key ?? randomUUID(), key, ...(await conversationOf(exchange, key)) };
  const { maxTenantBytes } = service.settings;
  // A call that was accepted can always be finished, and its result read.
  const isKnown = () => service.store.read({ agent: agentOf(identity.tenant, plan.conversation), id: plan.id });
  if ((await service.usage.bytesOf(identity.tenant)) >= maxTenantBytes && !(key && (await isKnown()))) {
    throw new Refusal(
      429,
      `Your runs have stored ${maxTenantBytes} bytes, which is the limit. Room comes as old ones are deleted.`,
    );
  }
  return plan;
}

/** Variables belong to a 2025 client's session, or to a handle that we mint. */
async function conversationOf(
  exchange: Exchange,
  key: string | undefined,
): Promise<Pick<Plan, 'conversation' | 'isLost'>> {
  const { message, service, seals, session, identity } = exchange;
  if (!service.retainsState || message.params?.name !== 'run_code') return { conversation: undefined };
  const handle = (isRecord(message.params.arguments) && message.params.arguments.conversation) || undefined;
  const named = seals.open('conversation', handle);
  if (handle !== undefined && named === undefined) return { conversation: undefined, isLost: true };
  const offered = named ?? session?.id ?? newConversation();
  if (key === undefined) return { conversation: offered };
  // A retry may have lost its session, or never have got its handle. It must find the same batch all the same.
  const name = JSON.stringify(['conversation', identity.tenant, key]);
  const conversation = Buffer.from(await service.store.keep(name, Buffer.from(offered), service.lifetimeMs)).toString();
  if (named !== undefined && named !== conversation) throw keyReused();
  return { conversation };
}

/** Short, since a model copies it. */
export function newConversation(): string {
  return randomBytes(12).toString('base64url');
}
