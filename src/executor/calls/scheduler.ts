export interface Job {
  /** Whether it may overlap other such jobs. Any other job is a barrier. */
  readonly overlaps: boolean;
  /** Must call `done` exactly once, and not before it returns. */
  start(done: () => void): void;
  /** Called in place of `start`. */
  drop(): void;
  /** Set by `withdraw`. */
  withdrawn?: boolean;
}

// An empty queue is replaced once it has used this many places, since doing so after each job is slow.
const SPENT_PLACES = 1024;

/** Starts jobs in the order that they came, under a cap, and keeps barriers. */
export class Scheduler {
  #queue: (Job | undefined)[] = [];
  #next = 0;
  #running = 0;
  #barrier = false;
  #closed = false;
  #paused = false;
  #takesTurns = false;
  #hasHadTurn = false;

  constructor(private readonly cap: number) {}

  submit(job: Job): void {
    if (this.#closed) job.drop();
    else {
      this.#queue.push(job);
      this.#advance();
    }
  }

  /** While paused, no job starts. Afterwards one starts in each turn of the event loop, since their results are large. */
  setPaused(paused: boolean): void {
    this.#paused = paused;
    this.#takesTurns ||= paused;
    this.#advance();
  }

  /** Drops one job that has not started. */
  withdraw(job: Job): void {
    job.withdrawn = true;
    job.drop();
    this.#advance();
  }

  /** Drops what has not started, and whatever comes later. */
  close(): void {
    const waiting = this.#queue.slice(this.#next);
    this.#closed = true;
    this.#queue = [];
    for (const job of waiting) if (!job?.withdrawn) job?.drop();
  }

  readonly #done = (): void => {
    this.#running--;
    this.#barrier = false;
    this.#advance();
  };

  readonly #nextTurn = (): void => {
    this.#hasHadTurn = false;
    this.#advance();
  };

  #advance(): void {
    for (let job = this.#queue[this.#next]; job !== undefined; job = this.#queue[this.#next]) {
      const mustWait = this.#paused || this.#hasHadTurn || this.#barrier;
      if (!job.withdrawn && (mustWait || this.#running >= (job.overlaps ? this.cap : 1))) return;
      this.#queue[this.#next++] = undefined;
      if (job.withdrawn) continue;
      this.#running++;
      this.#barrier = !job.overlaps;
      this.#hasHadTurn = this.#takesTurns;
      if (this.#takesTurns) setImmediate(this.#nextTurn);
      job.start(this.#done);
    }
    if (this.#next < SPENT_PLACES) return;
    this.#queue = [];
    this.#next = 0;
  }
}
