import process from 'node:process';
import timers from 'node:timers';
import timerPromises from 'node:timers/promises';
import type { Channel } from './channel.js';
import { liveRun } from './run.js';

/** Decides which of a program's timers and calls its run still waits for after the last line. */
export class PendingWork {
  /** Each timer that is set, and whether it repeats. */
  readonly #timers = new Map<NodeJS.Timeout, boolean>();
  #losers: (() => void) | undefined;

  constructor(private readonly channel: Channel) {
    this.#followTimers();
    this.#followRaces();
  }

  /** The losers of a race that the program awaited are left on purpose, as are intervals at a `return`. */
  reachEnd(returned: boolean): void {
    this.#losers?.();
    if (returned) for (const [timer, repeats] of this.#timers) if (repeats) timer.unref();
    this.channel.allowIdle(true);
  }

  /** So that nothing of a finished run holds up a later one. */
  abandon(): void {
    for (const timer of this.#timers.keys()) clearTimeout(timer);
    this.#timers.clear();
    this.#losers = undefined;
    this.channel.open.clear();
    const handles = (process as unknown as { _getActiveHandles(): { unref?(): void }[] })._getActiveHandles();
    for (const handle of handles) handle.unref?.();
    this.channel.allowIdle(false);
  }

  #followTimers(): void {
    for (const name of ['setTimeout', 'setInterval'] as const) {
      const plain = timers[name];
      const followed = (...args: Parameters<typeof setTimeout>): NodeJS.Timeout => {
        const timer = plain(...args);
        if (liveRun() === undefined) timer.close();
        else this.#remember(timer, name === 'setInterval');
        return timer;
      };
      Object.defineProperties(followed, Object.getOwnPropertyDescriptors(plain));
      for (const holder of [globalThis, timers]) Reflect.set(holder, name, followed);
    }
    const [plain, { setTimeout: followed }] = [timerPromises.setTimeout, timers];
    timerPromises.setTimeout = ((ms, value, options) =>
      options
        ? plain(ms, value, options)
        : new Promise<unknown>((resolve) => followed(resolve, ms, value))) as typeof plain;
  }

  #remember(timer: NodeJS.Timeout, repeats: boolean): void {
    this.#timers.set(timer, repeats);
    if (this.#timers.size % 4096 > 0) return;
    for (const old of this.#timers.keys()) if (Reflect.get(old, '_destroyed')) this.#timers.delete(old);
  }

  #followRaces(): void {
    const noteLosers = (): void => {
      const [calls, set] = [[...this.channel.open.values()], [...this.#timers.keys()]];
      this.#losers = () => {
        for (const call of calls) call.spare = true;
        for (const timer of set) timer.unref();
      };
    };
    for (const name of ['race', 'any'] as const) {
      const plain: (values: Iterable<unknown>) => Promise<unknown> = Promise[name];
      Reflect.set(Promise, name, function (this: unknown, values: Iterable<unknown>) {
        return plain.call(this, values).finally(noteLosers);
      });
    }
  }
}
