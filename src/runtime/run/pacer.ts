// About how many bytes of results the calls that start in one turn of the event loop may bring.
const TURN_BYTES = 8 * 2 ** 20;
const FIRST_CALLS = 4;

interface Waiting {
  target: number;
  start(): void;
  /** Called in place of `start`. */
  drop(reason: Error): void;
}

/**
 * Starts a program's calls in order, and no faster than its worker takes their results. The first
 * few of a burst go ahead, to show how large those are. No call ever waits for another to settle.
 */
export class Pacer {
  /** By the call's id. */
  readonly #waiting = new Map<number, Waiting>();
  /** The largest result of each function. */
  readonly #sizes = new Map<number, number>();
  #afterWaiting: (() => void) | undefined;
  #started = 0;
  #spentBytes = 0;
  #isBehind = false;
  #isScheduled = false;

  /** A call that is alone does not wait for a new turn. */
  add(id: number, call: Waiting, isAlone: boolean): void {
    if (isAlone) this.#spentBytes = 0;
    if (this.#waiting.size === 0 && this.#hasRoom()) this.#start(call);
    else {
      this.#waiting.set(id, call);
      this.#schedule();
    }
  }

  /** If the call has yet to start, it never will. */
  withdraw(id: number): void {
    const call = this.#waiting.get(id);
    this.#waiting.delete(id);
    call?.drop(new Error('The call was cancelled before it started.'));
  }

  noteResult(target: number, bytes: number): void {
    if (bytes > (this.#sizes.get(target) ?? 0)) this.#sizes.set(target, bytes);
  }

  setBehind(isBehind: boolean): void {
    this.#isBehind = isBehind;
    this.#schedule();
  }

  /** Calls `next` once no call is waiting. It replaces an earlier `next`. */
  whenAllStarted(next: () => void): void {
    this.#afterWaiting = this.#waiting.size > 0 ? next : undefined;
    if (this.#waiting.size === 0) next();
  }

  /** For a program that ends without waiting for its calls. Those known to bring large results stay unmade. */
  finish(): void {
    for (const [id, call] of this.#waiting) {
      this.#waiting.delete(id);
      if ((this.#sizes.get(call.target) ?? 0) * this.#waiting.size < TURN_BYTES) call.start();
    }
  }

  close(): void {
    this.#waiting.clear();
  }

  #hasRoom(): boolean {
    return !this.#isBehind && this.#spentBytes < TURN_BYTES;
  }

  #start({ target, start }: Waiting): void {
    this.#spentBytes += Math.max(this.#sizes.get(target) ?? 0, TURN_BYTES / (FIRST_CALLS + this.#started++));
    start();
  }

  #schedule(): void {
    if (this.#isScheduled || this.#isBehind || (this.#waiting.size === 0 && !this.#afterWaiting)) return;
    this.#isScheduled = true;
    setImmediate(() => this.#takeTurn());
  }

  #takeTurn(): void {
    this.#isScheduled = false;
    this.#spentBytes = 0;
    for (const [id, call] of this.#waiting) {
      if (!this.#hasRoom()) break;
      this.#waiting.delete(id);
      this.#start(call);
    }
    if (this.#afterWaiting) this.whenAllStarted(this.#afterWaiting);
    this.#schedule();
  }
}
