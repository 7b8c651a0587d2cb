import { AsyncResource } from 'node:async_hooks';
import timers from 'node:timers';

/** How many replies came before a timer, the timer's number, and how many calls and timers the program had made by then. */
export type Firing = [replies: number, timer: number, made: number];

// Taken before it is replaced with one that follows runs.
const { setImmediate } = timers;

/**
 * Hands a program its replies and timers one at a time, in a sequence that can be repeated.
 * Replies go as they arrive, which the host repeats, so only the timers are recorded.
 */
export class Turns {
  fresh: Firing[] = [];
  readonly #earlier: Firing[];
  /** What fires each timer ahead of its time. Kept only while there are recorded ones to fire. */
  readonly #timers: (() => void)[] = [];
  readonly #replies = new Set<() => void>();
  #timersMade = 0;
  #callsMade = 0;
  #repliesGiven = 0;
  #isQueued = false;

  constructor(
    earlier: Firing[],
    private readonly earlierReplies: number,
  ) {
    this.#earlier = earlier.reverse();
  }

  reply(give: () => void): void {
    this.#replies.add(give);
    if (!this.#isQueued) this.#takeTurn();
  }

  called(): void {
    this.#callsMade++;
    if (this.#earlier.length > 0) this.#queueTurn();
  }

  setTimer(
    plain: typeof setTimeout,
    repeats: boolean,
    [callback, ms, ...args]: Parameters<typeof setTimeout>,
  ): NodeJS.Timeout {
    if (typeof callback !== 'function') return plain(callback, ms);
    const number = this.#timersMade++;
    const timer = plain(() => {
      // Until the record is used up, that alone says when a timer fires.
      if (this.#earlier.length > 0 || this.#repliesGiven < this.earlierReplies) return void timer.refresh();
      this.fresh.push([this.#repliesGiven, number, this.#timersMade + this.#callsMade]);
      callback.apply(timer, args);
    }, ms);
    if (this.#earlier.length === 0) return timer;
    this.#timers[number] = AsyncResource.bind(() => {
      if (Reflect.get(timer, '_destroyed')) return;
      if (!repeats) clearTimeout(timer);
      callback.apply(timer, args);
    });
    this.#queueTurn();
    return timer;
  }

  /** Microtasks have all run before an immediate does. */
  #queueTurn(): void {
    if (!this.#isQueued) setImmediate(this.#takeTurn);
    this.#isQueued = true;
  }

  readonly #takeTurn = (): void => {
    this.#isQueued = false;
    const next = this.#next();
    if (next === undefined) return;
    this.#queueTurn();
    next();
  };

  #next(): (() => void) | undefined {
    const [replies = Infinity, number = 0, made = 0] = this.#earlier.at(-1) ?? [];
    if (this.#repliesGiven >= replies) {
      // Reading a file is not on record, and a timer must not overtake one that it followed.
      if (this.#timersMade + this.#callsMade < made) return undefined;
      if (this.#timers[number]) this.#earlier.pop();
      return this.#timers[number];
    }
    const [give] = this.#replies;
    if (give && this.#replies.delete(give)) this.#repliesGiven++;
    return give;
  }
}
