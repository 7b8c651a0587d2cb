// The calls whose 2026 client has been sent questions, and whose programs wait in this process for the answers.
import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import type { AgentId, PtcExecutor } from '../index.js';
import type { Conversation } from './conversation.js';

interface Owner {
  executor: PtcExecutor;
  agent?: AgentId;
}

// Past the default limit on an approval, so that a late answer still gets the program's result.
const MAX_PARKED_MS = 660_000;

/** By the state that the client sends back with its answers. */
const parked = new Map<unknown, { conversation: Conversation; owner: Owner; timer: NodeJS.Timeout }>();

export function park(conversation: Conversation, owner: Owner): void {
  const drop = (): void => void (parked.delete(conversation.id) && conversation.cancel());
  parked.set(conversation.id, { conversation, owner, timer: setTimeout(drop, MAX_PARKED_MS).unref() });
}

export function unpark(state: unknown, { executor, agent }: Owner): Conversation {
  const found = parked.get(state);
  if (found?.owner.executor !== executor || found.owner.agent !== agent) {
    const message = 'No call is waiting for these answers. It may have had effects before it ended.';
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, message);
  }
  clearTimeout(found.timer);
  parked.delete(state);
  return found.conversation;
}
