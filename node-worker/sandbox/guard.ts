type Refuse = (error: unknown, args: unknown[]) => unknown;

const { apply } = Reflect;

/** Has `check` see, and perhaps change, the arguments of each call. If it throws, `refuse` answers in the call's place. */
export function guard(holder: object, name: string, check: (args: unknown[]) => void, refuse: Refuse = rethrow): void {
  const plain = Reflect.get(holder, name);
  if (typeof plain !== 'function') return;
  function guarded(this: unknown, ...args: unknown[]): unknown {
    try {
      check(args);
    } catch (error) {
      return refuse(error, args);
    }
    return apply(plain, this, args);
  }
  Reflect.set(holder, name, Object.assign(guarded, plain));
}

/** Gives the error to the call's callback, or throws it if there is none. */
export function rethrow(error: unknown, args: unknown[]): unknown {
  const callback = args.at(-1);
  if (typeof callback !== 'function') throw error;
  return process.nextTick(callback, error);
}
