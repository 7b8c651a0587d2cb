import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks';

const chain = new AsyncLocalStorage<readonly object[]>();
const empty = emptyContext();

/** Calls `work` as a part of `run`, which `enclosing` then finds from anything that it starts. */
export function within<T>(run: object, work: () => T): T {
  return chain.run([...(chain.getStore() ?? []), run], work);
}

/** The runs of one class that the calling code is a part of, outermost first. Some may have ended. */
export function enclosing<T extends object>(kind: abstract new (...args: never[]) => T): T[] {
  return (chain.getStore() ?? []).filter((run) => run instanceof kind) as T[];
}

/** Calls `work` outside its caller's async context. What outlives one caller must be created so. */
export function detached<T>(work: () => T): T {
  // Up to Node 22, a store that `work` enters is set on the current resource, so each call has its own.
  return empty.runInAsyncScope(() => new AsyncResource('polyptc')).runInAsyncScope(work);
}

/**
 * This module may be loaded inside a request, and Node has no call that leaves every store. A resource
 * keeps the stores that it inherited under these symbols: the first up to Node 22, the second since.
 */
function emptyContext(): AsyncResource {
  const resource = new AsyncResource('polyptc');
  for (const key of Object.getOwnPropertySymbols(resource)) {
    if (key.description === 'kResourceStore' || key.description === 'context_frame')
      Reflect.set(resource, key, undefined);
  }
  return resource;
}
