import { messageOf } from '../../core/errors.js';
import { canonicalJson, encodeJson } from '../../core/json/codec.js';
import type { SandboxMode } from '../../core/runtime.js';
import { readArguments } from '../batch.js';
import type { ModelCall } from '../results.js';

/** What a batch is created with. It is part of the store's format. */
export interface StoredRequest {
  /** Starts each idempotency key and approval id of the batch. */
  nonce: string;
  /** With their arguments as text. */
  calls: ModelCall[];
  /** The agent's standing sandbox as the batch began. No later pass, in any process, has a wider one. */
  sandbox?: { mode: SandboxMode; network: boolean };
}

export function storableCalls(calls: readonly ModelCall[]): ModelCall[] {
  return calls.map(({ id, name, arguments: given }) => {
    try {
      return { id, name, arguments: typeof given === 'string' ? given : encodeJson(given ?? {}) };
    } catch (error) {
      // This is no JSON either, so a later pass refuses it too.
      return { id, name, arguments: messageOf(error) };
    }
  });
}

/** However their arguments are spelt. */
export function areSameCalls(a: readonly ModelCall[], b: readonly ModelCall[]): boolean {
  return spell(a) === spell(b);
}

function spell(calls: readonly ModelCall[]): string {
  const spellArguments = (given: unknown): unknown => {
    try {
      return canonicalJson(readArguments(given));
    } catch {
      return given;
    }
  };
  return JSON.stringify(calls.map(({ id, name, arguments: given }) => [id, name, spellArguments(given)]));
}
