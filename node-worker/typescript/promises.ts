import { createRequire } from 'node:module';
import process from 'node:process';
import { Linked, type Links, type Maker, type Waiter } from './waiters.js';

type Method = (this: unknown, ...args: unknown[]) => Promise<unknown>;

export const NativePromise = Promise;
const MAY_RACE = /\.\s*(?:race|any)\b|\bAbortSignal\b/;

let following = false;
let maker: Maker | undefined;
/** What the calls of `then` that the engine is making stand for. */
let onBehalfOf: Waiter | undefined;
/** The promise whose job is running, until that job first calls `then`. */
let adopter: object | undefined;
let inThen = false;

export function waiterFor(...callbacks: unknown[]): Waiter {
  return { callbacks, maker };
}

/**
 * Starts to record who waits for each promise. That slows promises, so it is done only for code that may race them.
 * Without the record nothing is known to have lost, and the run waits for all of its work. Returns whether it is kept.
 */
export function followPromisesFor(code: string): boolean {
  if (following || !MAY_RACE.test(code)) return following;
  following = true;
  const { promiseHooks } = createRequire(process.execPath)('node:v8') as typeof import('node:v8');
  promiseHooks.createHook({
    init(_, parent) {
      if (parent && !inThen) Linked.of(parent).hasUnknownWaiter = true;
    },
    before(promise) {
      adopter = promise;
    },
    settled(promise) {
      const links = Linked.find(promise);
      if (links) links.resolved = true;
    },
  });
  followThen();
  followCombinators();
  followConstructor();
  return true;
}

function replace(holder: object, name: string, wrap: (plain: Method) => Method): void {
  Reflect.set(holder, name, Object.defineProperty(wrap(Reflect.get(holder, name)), 'name', { value: name }));
}

/** Runs one of the engine's methods, whose calls of `then` all stand for `waiter`. */
function standFor(waiter: Waiter, work: () => Promise<unknown>): Promise<unknown> {
  const outer = onBehalfOf;
  onBehalfOf = waiter;
  try {
    const result = work();
    waiter.next = Linked.of(result);
    return result;
  } finally {
    onBehalfOf = outer;
  }
}

function isEngineResolver(callback: unknown): boolean {
  if (typeof callback !== 'function' || callback.name !== '') return false;
  return !Linked.find(callback) && String(callback).endsWith('{ [native code] }');
}

function followThen(): void {
  replace(
    NativePromise.prototype,
    'then',
    (plain) =>
      function (onValue, onError) {
        let next: Promise<unknown>;
        inThen = true;
        try {
          next = plain.call(this, onValue, onError);
        } finally {
          inThen = false;
        }
        let waiter = onBehalfOf;
        // One promise was resolved with another, as by the `return` of an async function.
        if (!waiter && adopter && isEngineResolver(onError)) waiter = { next: Linked.of(adopter) };
        adopter = undefined;
        Linked.of(this as object).waiters.push(
          waiter ?? { callbacks: [onValue, onError], maker, next: Linked.of(next) },
        );
        return next;
      },
  );
  replace(
    NativePromise.prototype,
    'finally',
    (plain) =>
      function (callback) {
        return standFor(waiterFor(callback), () => plain.call(this, callback));
      },
  );
}

function followCombinators(): void {
  for (const name of ['all', 'allSettled', 'race', 'any']) {
    replace(
      NativePromise,
      name,
      (plain) =>
        function (values) {
          let entrants: unknown[];
          try {
            // Read first, since an iterator is the program's code and may call `then` itself.
            entrants = [...(values as unknown[])];
          } catch (error) {
            return NativePromise.reject(error);
          }
          const result = standFor({}, () => plain.call(this, entrants));
          if (name === 'race' || name === 'any')
            Linked.of(result).race = enter(entrants) || values instanceof Set ? 'pool' : 'race';
          return result;
        },
    );
  }
}

/** Returns whether any of them, other than a deadline that races share, has been in a race before. */
function enter(entrants: unknown[]): boolean {
  let again = false;
  for (const entrant of entrants) {
    if (!(entrant instanceof NativePromise)) continue;
    const links = Linked.of(entrant);
    again ||= links.raced === true && !links.isTimer;
    links.raced = true;
  }
  return again;
}

/** Only the constructor sees which promise a `resolve` or a `reject` belongs to. */
function followConstructor(): void {
  function Followed(executor: unknown): unknown {
    if (!new.target) return Reflect.apply(NativePromise, undefined, [executor]);
    if (typeof executor !== 'function') return Reflect.construct(NativePromise, [executor]);
    const links: Links = { waiters: [] };
    const start = (resolve: (value: unknown) => void, reject: () => void): void => {
      const outer = maker;
      maker = { executor, links };
      try {
        executor(new Linked(resolve, links), new Linked(reject, links));
      } finally {
        maker = outer;
      }
    };
    const isSubclass = new.target !== Followed;
    return new Linked(
      isSubclass ? Reflect.construct(NativePromise, [start], new.target) : new NativePromise(start),
      links,
    );
  }
  Object.setPrototypeOf(Followed, NativePromise);
  Object.defineProperties(Followed, { name: { value: 'Promise' }, prototype: { value: NativePromise.prototype } });
  // `Promise.resolve(promise)` gives back the same promise only when it is called on the engine's own constructor.
  for (const name of ['resolve', 'reject', 'all', 'allSettled', 'race', 'any']) {
    replace(
      Followed,
      name,
      (plain) =>
        function (value) {
          return plain.call(this === Followed ? NativePromise : this, value);
        },
    );
  }
  Reflect.set(globalThis, 'Promise', Followed);
}
