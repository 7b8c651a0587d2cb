import process from 'node:process';
import timers from 'node:timers';
import type { Compiled } from '../../src/core/protocol/compiled.js';
import type { DroppedWork } from '../../src/core/protocol/facts.js';
import type { Channel } from './channel.js';
import { followPromises } from './promises.js';
import { Timers } from './timers.js';
import { fateOf, Linked } from './waiters.js';

// Taken before they are replaced with ones that follow runs.
const { setInterval, clearInterval } = timers;
const REVIEW_MS = 10;

/** Decides which of a program's timers and calls its run still waits for after the last line. */
export class PendingWork {
  readonly #timers = new Timers();
  /** Timers that no longer hold the run open, because they lost a race. */
  readonly #released = new Set<NodeJS.Timeout>();
  #reviews: NodeJS.Timeout | undefined;
  #mayRace = false;
  #followsSignals = false;

  constructor(private readonly channel: Channel) {}

  /** Call this before a program runs. */
  prepare({ code, mayRace }: Compiled): void {
    if (mayRace && !this.#mayRace) followPromises();
    this.#mayRace ||= mayRace;
    if (this.#followsSignals || !code.includes('AbortSignal')) return;
    this.#followsSignals = true;
    this.#timers.followSignals();
  }

  /** An interval would never let the run end, so a `return` leaves it. */
  reachEnd(returned: boolean): void {
    if (returned) for (const [timer, { repeats }] of this.#timers.pending()) if (repeats) timer.unref();
    this.channel.allowIdle(true);
    if (!this.#mayRace) return;
    // Work that goes on after the last line may finish, start races of its own, or come to need a loser.
    this.#reviews = setInterval(() => this.isOver(), REVIEW_MS).unref();
    this.isOver();
  }

  /** Whether only the losers of races are left. They hold the run open for as long as anything else is. */
  isOver(): boolean {
    const over = this.#onlyLosersLeft();
    this.channel.waitForCalls(!over);
    if (over) {
      for (const [timer] of this.#timers.pending()) if (timer.hasRef()) this.#released.add(timer.unref());
    } else {
      for (const timer of this.#released) timer.ref();
      this.#released.clear();
    }
    return over;
  }

  /** What could still have made a call, if the run ends now. */
  dropped(): DroppedWork[] {
    const kinds = new Set<DroppedWork>();
    for (const [, { repeats, waiter }] of this.#timers.pending())
      if (fateOf(waiter, 'timer') === 'needed') kinds.add(repeats ? 'interval' : 'timer');
    if (this.#timers.signalWaiters().some((waiter) => fateOf(waiter, 'timer') === 'needed'))
      kinds.add('abort-listener');
    if (!this.#allCallsLost()) kinds.add('call');
    return [...kinds];
  }

  /** So that nothing of a finished run holds up a later one. */
  abandon(): void {
    clearInterval(this.#reviews);
    this.#released.clear();
    this.#timers.clear();
    this.channel.abandonCalls();
    const handles = (process as unknown as { _getActiveHandles(): { unref?(): void }[] })._getActiveHandles();
    for (const handle of handles) handle.unref?.();
    this.channel.allowIdle(false);
    this.channel.waitForCalls(true);
  }

  #onlyLosersLeft(): boolean {
    for (const [timer, { waiter }] of this.#timers.pending())
      if ((timer.hasRef() || this.#released.has(timer)) && fateOf(waiter, 'timer') !== 'lost') return false;
    return this.#allCallsLost();
  }

  #allCallsLost(): boolean {
    for (const call of this.channel.open.values())
      if (fateOf({ next: Linked.of(call.promise()) }, 'call') !== 'lost') return false;
    return true;
  }
}
