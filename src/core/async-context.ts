import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks';

const chain = new AsyncLocalStorage<readonly object[]>();
const outside = new AsyncResource('polyptc');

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
  return outside.runInAsyncScope(work);
}
