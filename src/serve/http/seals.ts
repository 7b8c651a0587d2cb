import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import type { RunStore } from '../../core/store.js';
import type { Session } from './sessions.js';

/** What a client is given to bring back, by kind. */
interface Contents {
  conversation: string;
  session: Session;
  question: string;
  state: { nonce: string; conversation?: string; id: string; approvals: string[] };
  file: { conversation?: string; id: string; name: string };
}

const FOREVER_MS = 2 ** 50;
const TAG_BYTES = 16;

/** Signs what one tenant is given, so that any replica can trust it from that tenant, and from no other. */
export class Seals {
  constructor(
    private readonly secret: Uint8Array,
    private readonly tenant: string,
  ) {}

  seal<Kind extends keyof Contents>(kind: Kind, content: Contents[Kind]): string {
    return this.#sign(kind, Buffer.from(JSON.stringify(content)).toString('base64url'));
  }

  /** Gives nothing for a token that was not sealed as this kind, for this tenant. */
  open<Kind extends keyof Contents>(kind: Kind, token: unknown): Contents[Kind] | undefined {
    if (typeof token !== 'string') return undefined;
    const [body = ''] = token.split('.', 1);
    const [given, expected] = [Buffer.from(token), Buffer.from(this.#sign(kind, body))];
    if (given.length !== expected.length || !timingSafeEqual(given, expected)) return undefined;
    return JSON.parse(Buffer.from(body, 'base64url').toString());
  }

  #sign(kind: string, body: string): string {
    const tag = createHmac('sha256', this.secret)
      .update(JSON.stringify([kind, this.tenant, body]))
      .digest();
    return `${body}.${tag.toString('base64url', 0, TAG_BYTES)}`;
  }
}

/** The first replica to ask makes the secret. */
export function sharedSecret(store: RunStore): () => Promise<Uint8Array> {
  let secret: Uint8Array | undefined;
  return async () => (secret ??= await store.keep('secret', randomBytes(32), FOREVER_MS));
}
