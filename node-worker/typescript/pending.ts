import process from 'node:process';
import timers from 'node:timers';
import timerPromises from 'node:timers/promises';
import type { Channel } from './channel.js';
import { liveRun } from './run.js';

/** Decides which of a program's timers and calls its run still waits for after the last line. */
export class PendingWork {
  /** Each timer that is set, and whether it repeats. */
  readonly #timers = new Map<NodeJS.Timeout, boolean>();
  /** The unsettled entrants of races. Those of a pool, which races only to wait for a free place, are still wanted. */
  readonly #entrants = new Map<unknown, 'racing' | 'lost' | 'pooled'>();
  #ended: AbortController | undefined;

  constructor(private readonly channel: Channel) {
    this.#followTimers();
    this.#followRaces();
  }

  /** Intervals at a `return` are left on purpose, as are the losers of a race. */
  reachEnd(returned: boolean): void {
    this.#forgetFinishedTimers();
    if (returned) for (const [timer, repeats] of this.#timers) if (repeats) timer.unref();
    const [calls, set] = [[...this.channel.open.values()], [...this.#timers.keys()].filter((timer) => timer.hasRef())];
    // No promise tells what it waits for, so work is given up only if the losers account for all of it.
    if ([...this.#entrants.values()].filter((state) => state === 'lost').length >= calls.length + set.length) {
      for (const call of calls) call.spare = true;
      for (const timer of set) timer.unref();
    }
    this.channel.allowIdle(true);
  }

  /** So that nothing of a finished run holds up a later one. */
  abandon(): void {
    for (const timer of this.#timers.keys()) clearTimeout(timer);
    this.#timers.clear();
    this.#entrants.clear();
    this.#ended?.abort();
    this.#ended = undefined;
    this.channel.abandonCalls();
    const handles = (process as unknown as { _getActiveHandles(): { unref?(): void }[] })._getActiveHandles();
    for (const handle of handles) handle.unref?.();
    this.channel.allowIdle(false);
  }

  #followTimers(): void {
    for (const name of ['setTimeout', 'setInterval', 'setImmediate'] as const) {
      const plain = timers[name] as typeof setTimeout;
      const followed = (...args: Parameters<typeof setTimeout>): NodeJS.Timeout => {
        const timer = plain(...args);
        if (liveRun() === undefined) timer[Symbol.dispose]();
        else if (name !== 'setImmediate') this.#timers.set(timer, name === 'setInterval');
        if (this.#timers.size % 4096 === 4095) this.#forgetFinishedTimers();
        return timer;
      };
      Object.defineProperties(followed, Object.getOwnPropertyDescriptors(plain));
      for (const holder of [globalThis, timers]) Reflect.set(holder, name, followed);
    }
    const [plain, { setTimeout: followed }] = [timerPromises.setTimeout, timers];
    timerPromises.setTimeout = ((ms, value, options) => {
      if (options === undefined) return new Promise<unknown>((resolve) => followed(resolve, ms, value));
      this.#ended ??= new AbortController();
      return plain(ms, value, {
        ...options,
        signal: AbortSignal.any([this.#ended.signal, options.signal ?? []].flat()),
      });
    }) as typeof plain;
  }

  #forgetFinishedTimers(): void {
    for (const timer of this.#timers.keys()) if (Reflect.get(timer, '_destroyed')) this.#timers.delete(timer);
  }

  #followRaces(): void {
    const entrants = this.#entrants;
    for (const name of ['race', 'any'] as const) {
      const plain: (values: Iterable<unknown>) => Promise<unknown> = Promise[name];
      Reflect.set(Promise, name, function (this: unknown, values: Iterable<unknown>) {
        const field = [...values];
        const isPool = values instanceof Set || field.some((entrant) => entrants.has(entrant));
        for (const entrant of field.filter((each) => each instanceof Promise)) {
          const leave = (): void => void entrants.delete(entrant);
          if (!entrants.has(entrant)) entrant.then(leave, leave);
          entrants.set(entrant, isPool ? 'pooled' : 'racing');
        }
        return plain.call(this, field).finally(() => {
          for (const entrant of field) if (entrants.get(entrant) === 'racing') entrants.set(entrant, 'lost');
        });
      });
    }
  }
}
