import { getEventListeners } from 'node:events';
import timers from 'node:timers';
import timerPromises from 'node:timers/promises';
import { NativePromise, waiterFor } from './promises.js';
import { turns } from './recording/recorder.js';
import { liveRun } from './run.js';
import { Linked, type Waiter } from './waiters.js';

// Taken before it is replaced with one that follows runs.
const { setTimeout: plainTimeout } = timers;
const LONGEST_MS = 2 ** 31 - 1;

export interface Timer {
  repeats: boolean;
  waiter: Waiter;
}

/** Keeps the timers that a run's program has set, each with what waits for it. */
export class Timers {
  readonly #set = new Map<NodeJS.Timeout, Timer>();
  readonly #listeners: { signal: AbortSignal; listener: unknown; waiter: Waiter }[] = [];
  #sweepAt = 4096;
  #ended: AbortController | undefined;

  constructor() {
    this.#followCallbacks();
    this.#followPromises();
    recordOtherWaits();
  }

  /** Those that have neither finished nor been cleared. */
  *pending(): Generator<[NodeJS.Timeout, Timer]> {
    for (const entry of this.#set) {
      if (Reflect.get(entry[0], '_destroyed')) this.#set.delete(entry[0]);
      else yield entry;
    }
  }

  /** What still listens to an `AbortSignal.timeout`, whose timer Node never waits for. */
  signalWaiters(): Waiter[] {
    return this.#listeners
      .filter(
        ({ signal, listener }) => !signal.aborted && getEventListeners(signal, 'abort').includes(listener as never),
      )
      .map(({ waiter }) => waiter);
  }

  /** Apart from the constructor, because the first use of `AbortSignal` loads code. */
  followSignals(): void {
    const plain = AbortSignal.timeout;
    const listeners = this.#listeners;
    function addEventListener(this: AbortSignal, ...args: Parameters<EventTarget['addEventListener']>): void {
      const [, listener, options] = args;
      // Node's own listeners, such as that of `fetch`, have symbols among their options.
      if (liveRun() && Object.getOwnPropertySymbols(options ?? {}).length === 0)
        listeners.push({ signal: this, listener, waiter: waiterFor(listener) });
      EventTarget.prototype.addEventListener.apply(this, args);
    }
    AbortSignal.timeout = (ms) =>
      Object.defineProperty(recorded(plain(ms), ms), 'addEventListener', {
        value: addEventListener,
        writable: true,
        configurable: true,
      });
  }

  clear(): void {
    for (const timer of this.#set.keys()) clearTimeout(timer);
    this.#set.clear();
    this.#listeners.length = 0;
    this.#ended?.abort();
    this.#ended = undefined;
  }

  #add(timer: NodeJS.Timeout, repeats: boolean, waiter: Waiter): void {
    this.#set.set(timer, { repeats, waiter });
    if (waiter.maker) waiter.maker.links.isTimer = true;
    if (this.#set.size >= this.#sweepAt) this.#sweepAt = 4096 + 2 * [...this.pending()].length;
  }

  #followCallbacks(): void {
    for (const name of ['setTimeout', 'setInterval', 'setImmediate'] as const) {
      const plain = timers[name] as typeof setTimeout;
      const followed = (...args: Parameters<typeof setTimeout>): NodeJS.Timeout => {
        const timer =
          turns && name !== 'setImmediate' ? turns.setTimer(plain, name === 'setInterval', args) : plain(...args);
        if (liveRun() === undefined) timer[Symbol.dispose]();
        else if (name !== 'setImmediate') this.#add(timer, name === 'setInterval', waiterFor(args[0]));
        return timer;
      };
      Object.defineProperties(followed, Object.getOwnPropertyDescriptors(plain));
      for (const holder of [globalThis, timers]) Reflect.set(holder, name, followed);
    }
  }

  #followPromises(): void {
    const [plain, { setTimeout: followed }] = [timerPromises.setTimeout, timers];
    const link = (timer: NodeJS.Timeout, promise: Promise<unknown>): Promise<unknown> => {
      const next = Object.assign(Linked.of(promise), { isTimer: true });
      if (this.#set.has(timer)) this.#add(timer, false, { next });
      return promise;
    };
    timerPromises.setTimeout = ((ms, value, options) => {
      if (options === undefined) {
        let timer!: NodeJS.Timeout;
        const promise = new NativePromise<unknown>((resolve) => {
          timer = followed(resolve, ms, value);
        });
        return link(timer, promise);
      }
      this.#ended ??= new AbortController();
      const fired = new AbortController();
      const signal = AbortSignal.any([this.#ended.signal, fired.signal, options.signal ?? []].flat());
      // Node does not hand out its own timer, so that one only checks the options and words an abort.
      const aborted = plain(LONGEST_MS, value, { ...options, signal, ref: false });
      if (signal.aborted) return aborted;
      let timer!: NodeJS.Timeout;
      const promise = new NativePromise<unknown>((resolve, reject) => {
        aborted.catch(reject);
        timer = followed(() => {
          resolve(value);
          fired.abort();
        }, ms);
      });
      signal.addEventListener('abort', () => clearTimeout(timer));
      return link(options.ref === false ? timer.unref() : timer, promise);
    }) as typeof plain;
  }
}

/** Node's own timer is not on record, so in a recorded run another takes its place. */
function recorded(signal: AbortSignal, ms: number): AbortSignal {
  if (turns === undefined) return signal;
  const controller = new AbortController();
  const expire = (): void =>
    controller.abort(new DOMException('The operation was aborted due to timeout', 'TimeoutError'));
  turns.setTimer(plainTimeout, false, [expire, ms]).unref();
  return controller.signal;
}

/** Likewise, these wait through `setTimeout` in a recorded run. */
function recordOtherWaits(): void {
  const { scheduler, setInterval, setTimeout: sleep } = timerPromises;
  const { wait } = scheduler;
  async function* ticks(...args: Parameters<typeof sleep>): AsyncGenerator<unknown, undefined> {
    for (;;) yield await sleep(...args);
  }
  timerPromises.setInterval = ((...args) => (turns ? ticks(...args) : setInterval(...args))) as typeof setInterval;
  Object.getPrototypeOf(scheduler).wait = (ms: number, options?: { signal?: AbortSignal }) =>
    turns ? sleep(ms, undefined, options) : wait.call(scheduler, ms, options);
}
