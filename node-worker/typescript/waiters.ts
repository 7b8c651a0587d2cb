import { classify } from './inert.js';

/** What is known of those who wait for one promise. */
export interface Links {
  waiters: Waiter[];
  /** An `await` or Node itself waits for it, and what that goes on to do cannot be seen. */
  hasUnknownWaiter?: boolean;
  /** It was made by `then` or `await`, and has not had the job that runs their callback. */
  awaitsJob?: boolean;
  resolved?: boolean;
  isTimer?: boolean;
  raced?: boolean;
  /** For a race. That of a pool only waits for a free place, so the calls in it are still wanted. */
  race?: 'race' | 'pool';
}

/** Something that happens when a timer fires or a promise settles. */
export interface Waiter {
  callbacks?: unknown[];
  /** The `new Promise` whose function was running when the callbacks were given. */
  maker?: Maker | undefined;
  /** The promise that takes the outcome. */
  next?: Links;
  /** It is an `await`. A call that is awaited is taken to be wanted. */
  isAwait?: boolean;
}

export interface Maker {
  executor: unknown;
  links: Links;
}

class Borrowed {
  constructor(target: object) {
    // biome-ignore lint/correctness/noConstructorReturn: This is what lets a subclass add a field to `target`.
    return target;
  }
}

/** Keeps links on a promise and on its two resolving functions. A private field is as hidden as a WeakMap, and faster. */
export class Linked extends Borrowed {
  readonly #links: Links;

  constructor(target: object, links: Links) {
    super(target);
    this.#links = links;
  }

  static find(target: object): Links | undefined {
    return #links in target ? target.#links : undefined;
  }

  static of(target: object): Links {
    return #links in target ? target.#links : new Linked(target, { waiters: [] }).#links;
  }
}

/**
 * Follows everything that depends on a timer or a call. It is `needed` if any of that may do something, and else
 * `lost` if some of it ends in a race that is over, or `unused` if none does.
 */
export function fateOf(first: Waiter, kind: 'timer' | 'call'): 'needed' | 'lost' | 'unused' {
  const reached = new Set<Links>();
  let lost = false;

  /** Returns false if the waiter may do something. */
  function follow({ callbacks = [], maker, next, isAwait }: Waiter): boolean {
    if (isAwait && kind === 'call') return false;
    for (const callback of callbacks) {
      if (typeof callback !== 'function') continue;
      let settled = Linked.find(callback);
      if (settled === undefined) {
        const effect = classify(callback, maker?.executor);
        if (effect === 'acts') return false;
        if (effect === 'settles') settled = maker?.links;
      }
      if (settled === undefined) continue;
      // A promise that is resolved already ignores this, but a call has effects of its own.
      if (!settled.resolved) reached.add(settled);
      else if (kind === 'timer') lost = true;
      else return false;
    }
    if (next?.race === 'pool' && kind === 'call') return false;
    if (next?.race && next.resolved) lost = true;
    else if (next) reached.add(next);
    return true;
  }

  if (!follow(first)) return 'needed';
  for (const links of reached) if (links.hasUnknownWaiter || !links.waiters.every(follow)) return 'needed';
  return lost ? 'lost' : 'unused';
}
