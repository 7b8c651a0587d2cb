import { createRequire } from 'node:module';
import process from 'node:process';
import { Linked, type Links, type Maker, type Waiter } from './waiters.js';

type Method = (this: unknown, ...args: unknown[]) => Promise<unknown>;

export const NativePromise = Promise;

let maker: Maker | undefined;
/** What the calls of `then` that the engine is making stand for. */
let onBehalfOf: Waiter | undefined;
/** The promise that is taking on another's outcome, until its job first calls `then`. */
let adopter: object | undefined;
let inThen = false;
let newest: object | undefined;
/** An `await` that is about to begin, after which its function does nothing. */
let expected: { awaited: unknown; waiter: Waiter } | undefined;

export function waiterFor(...callbacks: unknown[]): Waiter {
  return { callbacks, maker };
}

/**
 * Starts to record who waits for each promise. That slows promises, so it is done only for code that may race them.
 * Without the record nothing is known to have lost, and the run waits for all of its work.
 */
export function followPromises(): void {
  const { promiseHooks } = createRequire(process.execPath)('node:v8') as typeof import('node:v8');
  promiseHooks.createHook({
    init(promise, parent) {
      newest = promise;
      const known = expected;
      expected = undefined;
      if (!parent) return;
      Linked.of(promise).awaitsJob = true;
      if (inThen) return;
      if (known?.awaited === parent) Linked.of(parent).waiters.push(known.waiter);
      else Linked.of(parent).hasUnknownWaiter = true;
    },
    before(promise) {
      const links = Linked.find(promise);
      adopter = links?.awaitsJob ? undefined : promise;
      if (links) links.awaitsJob = false;
    },
    after() {
      adopter = undefined;
    },
    settled(promise) {
      const links = Linked.find(promise);
      if (links) links.resolved = true;
    },
  });
  followThen();
  followCombinators();
  // Programs reach these through the edits of src/core/typescript/races.ts.
  const value = { maker: (given: unknown) => (given === NativePromise ? Followed : given), lastAwait };
  Object.defineProperty(Object.getPrototypeOf(globalThis), '__races__', { value });
}

/** A proxy has the name, the length and the looks of the engine's own method. */
function replace(holder: object, name: string, wrap: (plain: Method) => Method): void {
  const plain: Method = Reflect.get(holder, name);
  const followed = wrap(plain);
  Reflect.set(holder, name, new Proxy(plain, { apply: (_, self, args) => Reflect.apply(followed, self, args) }));
}

/** Runs one of the engine's methods, whose calls of `then` all stand for `waiter`. */
function standFor(waiter: Waiter, work: () => Promise<unknown>): Promise<unknown> {
  const outer = onBehalfOf;
  onBehalfOf = waiter;
  try {
    const result = work();
    if (result instanceof NativePromise) waiter.next = Linked.of(result);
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
          // Any other iterator is the program's code, which may call `then` itself, or never end.
          if (this !== NativePromise || !isPlainList(values)) return plain.call(this, values);
          const entrants = [...values];
          const result = standFor({}, () => plain.call(this, entrants));
          if (name === 'race' || name === 'any')
            Linked.of(result).race = enter(entrants) || values instanceof Set ? 'pool' : 'race';
          return result;
        },
    );
  }
}

function isPlainList(values: unknown): values is Iterable<unknown> {
  if (typeof values !== 'object' || values === null || Object.hasOwn(values, Symbol.iterator)) return false;
  return [Array.prototype, Set.prototype].includes(Object.getPrototypeOf(values));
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

/** Stands in for `new Promise`, since only the constructor sees which promise a `resolve` or a `reject` belongs to. */
function Followed(executor: (resolve: unknown, reject: unknown) => void): object {
  if (typeof executor !== 'function') return new NativePromise(executor);
  const links: Links = { waiters: [] };
  const promise = new NativePromise((resolve, reject) => {
    const outer = maker;
    maker = { executor, links };
    try {
      executor(new Linked(resolve, links), new Linked(reject, links));
    } finally {
      maker = outer;
    }
  });
  return new Linked(promise, links);
}

/** An async function calls this first, when its own promise is the newest, and awaits through what it returns. */
function lastAwait(): (awaited: unknown) => unknown {
  const waiter = { next: Linked.of(newest as object), isAwait: true };
  return (awaited) => {
    expected = { awaited, waiter };
    return awaited;
  };
}
