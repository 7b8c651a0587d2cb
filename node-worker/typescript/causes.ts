import { isBuiltin } from 'node:module';
import type { Cause } from '../../src/core/protocol/facts.js';
import type { Run } from './run.js';

const NETWORK_CALLS = /^(connect|bind|listen|send|getaddrinfo|getnameinfo|query)/;

/** Recognises the mistakes that programs most often make. */
export function findCause(error: Error, run: Run, hasOpenCalls: boolean): Cause | undefined {
  const message = String(error.message);
  const [, name] = /^(\S+) is not defined$/.exec(message) ?? [];
  if (name && error instanceof ReferenceError) return { kind: 'unknown-name', name, isModule: isBuiltin(name) };
  if (error instanceof SyntaxError && /\[object Object\]/.test(message)) return { kind: 'parsed-twice' };
  if (error instanceof RangeError && /allocation failed|Invalid (string|array) length/.test(message)) {
    return { kind: 'out-of-memory' };
  }
  const [, specifier] = /^Cannot find module "(.*)"\.$/.exec(message) ?? [];
  if (specifier) return { kind: 'missing-module', name: specifier, installed: [] };
  const { syscall, permission } = error as { syscall?: unknown; permission?: unknown };
  if (String(syscall).startsWith('spawn') || permission === 'ChildProcess') return { kind: 'no-processes' };
  if (NETWORK_CALLS.test(String(syscall)) || permission === 'Net' || message === 'fetch failed')
    return { kind: 'no-network' };
  return error instanceof TypeError ? findMisuse(message, run, hasOpenCalls) : undefined;
}

function findMisuse(message: string, { missed, targets }: Run, hasOpenCalls: boolean): Cause | undefined {
  if (message.includes('serialize a BigInt')) return { kind: 'bigint-in-json' };
  const namespace = [...targets.keys()].find((space) => Object.hasOwn(globalThis, space) && message.includes(space));
  if (namespace) return { kind: 'hidden-namespace', namespace };
  // A namespace has already said which function is missing.
  if (message.includes('does not exist.')) return undefined;
  if (missed && (message.includes(missed.name) || message.includes('of undefined'))) {
    return { kind: 'unknown-function', namespace: missed.space, name: missed.name };
  }
  return hasOpenCalls && /is not (a function|iterable)|of undefined/.test(message)
    ? { kind: 'missing-await' }
    : undefined;
}
