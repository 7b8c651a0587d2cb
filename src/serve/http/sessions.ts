// A 2025 client says what it can do only in `initialize`, and answers a question in a request of its own. Its session
// id carries the first, and the store carries the second, so that no replica keeps anything for it.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientCapabilities, ElicitResult, RequestId, Server } from '@modelcontextprotocol/server';
import { isRecord } from '../../core/json/value.js';
import type { Exchange } from './exchange.js';
import { newConversation } from './plan.js';
import { Refusal } from './refusal.js';

export interface Session {
  id: string;
  elicitation?: ClientCapabilities['elicitation'];
}

const MAX_POLL_MS = 500;
const ANSWER_KEPT_MS = 600_000;
const DISMISSED: ElicitResult = { action: 'cancel' };

/** The running calls of this process, by session and request id. */
const cancellable = new Map<string, AbortController>();

export function startSession({ message, seals }: Exchange, response: Response): void {
  const abilities = message.params?.capabilities;
  const modes = isRecord(abilities) && isRecord(abilities.elicitation) ? abilities.elicitation : undefined;
  const elicitation = modes && { ...(modes.form ? { form: {} } : {}), ...(modes.url ? { url: {} } : {}) };
  response.headers.set('mcp-session-id', seals.seal('session', { id: newConversation(), elicitation }));
}

export function openSession({ request, seals, message }: Exchange): Session | undefined {
  const token = request.headers.get('mcp-session-id');
  if (token === null || message.method === 'initialize') return undefined;
  const session = seals.open('session', token);
  if (session === undefined) throw new Refusal(404, 'There is no such session. Initialize again.');
  return session;
}

/** Lets `notifications/cancelled` abort `cancel`. Returns what ends that. */
export function allowCancelling({ session, message }: Exchange, cancel: AbortController): () => void {
  const name = JSON.stringify([session?.id, message.id]);
  if (session) cancellable.set(name, cancel);
  return () => void cancellable.delete(name);
}

/** Resolves to whether the message was for a call that is under way: a cancellation, or an answer to our question. */
export async function takeReply({ message, session, seals, service }: Exchange): Promise<boolean> {
  if (session && message.method === 'notifications/cancelled') {
    cancellable.get(JSON.stringify([session.id, message.params?.requestId]))?.abort();
    return true;
  }
  const question = message.method === undefined && seals.open('question', message.id);
  if (!question) return false;
  const answer = isRecord(message.result) ? message.result : DISMISSED;
  await service.store.keep(`answer ${question}`, Buffer.from(JSON.stringify(answer)), ANSWER_KEPT_MS);
  return true;
}

/** Sends a request on the stream of the client's call. Once `signal` aborts, it counts as dismissed. */
export async function askInStream(
  { seals, service, message }: Exchange,
  server: Server,
  request: { method: string; params?: Record<string, unknown> },
  signal: AbortSignal,
): Promise<ElicitResult> {
  const question = randomUUID();
  const sent = { jsonrpc: '2.0', id: seals.seal('question', question), ...request } as const;
  if (!signal.aborted) await server.transport?.send(sent, { relatedRequestId: message.id as RequestId });
  for (let pollMs = 10; !signal.aborted; pollMs = Math.min(pollMs * 1.5, MAX_POLL_MS)) {
    await sleep(pollMs);
    const answer = await service.store.recall(`answer ${question}`);
    if (answer) return JSON.parse(Buffer.from(answer).toString());
  }
  return DISMISSED;
}
