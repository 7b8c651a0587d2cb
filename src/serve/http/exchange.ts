import type { Identity } from './options.js';
import type { Plan } from './plan.js';
import type { Refusal } from './refusal.js';
import type { Seals } from './seals.js';
import type { Service } from './service.js';
import type { Session } from './sessions.js';

/** A JSON-RPC message, before the SDK has checked it. */
export interface Message {
  id?: unknown;
  method?: unknown;
  params?: Record<string, unknown>;
  result?: unknown;
}

/** One request of a known tenant's. */
export interface Exchange {
  service: Service;
  request: Request;
  identity: Identity;
  seals: Seals;
  message: Message;
  /** Set for a 2025 client that has initialized. */
  session?: Session;
  /** Set for a tool call. */
  plan?: Plan;
  /** Set once that call has begun, or any request has failed. It resolves, to why the call was refused if it was, when this request's part is over. */
  call?: Promise<{ outcome: string; refusal?: Refusal }>;
}
