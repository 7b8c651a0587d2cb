export interface Deferred<T> {
  promise: Promise<T>;
  resolve(value: T): void;
  reject(reason: unknown): void;
}

export function deferred<T = void>(): Deferred<T> {
  const parts = {} as Deferred<T>;
  parts.promise = new Promise<T>((resolve, reject) => {
    parts.resolve = resolve;
    parts.reject = reject;
  });
  return parts;
}

/** Calls `listener` when the signal aborts, or now if it has. Returns what stops listening. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (signal === undefined) return ignore;
  if (signal.aborted) {
    listener();
    return ignore;
  }
  // One real listener per signal: a thousand runs may share it, and Node warns past ten.
  let listeners = abortListeners.get(signal);
  if (listeners === undefined) {
    const created = new Set<() => void>();
    signal.addEventListener('abort', () => {
      for (const each of created) each();
    });
    abortListeners.set(signal, created);
    listeners = created;
  }
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

const abortListeners = new WeakMap<AbortSignal, Set<() => void>>();

/** Settles as `promise` does, or rejects with the signal's reason if that comes first. */
export function untilAborted<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const stopListening = onAbort(signal, () => reject(signal?.reason));
    promise.then(resolve, reject).finally(stopListening);
  });
}

/** Waits for `promise`, but no longer than `ms`. */
export async function atMost(ms: number, promise: Promise<unknown>): Promise<void> {
  const late = deferred();
  const timer = setTimeout(late.resolve, ms);
  await Promise.race([promise, late.promise]).finally(() => clearTimeout(timer));
}

/** Workers never keep the host alive by themselves, so waiting on one has to. */
export async function keepAlive<T>(work: Promise<T>): Promise<T> {
  const timer = setInterval(ignore, 2 ** 30);
  return work.finally(() => clearInterval(timer));
}

export function ignore(): void {}
