import { ignore } from '../../core/async.js';
import { detached } from '../../core/async-context.js';
import { Failure } from '../failure.js';
import { Countdown } from './countdown.js';

const PROBE_EVERY_MS = 100;
// An idle worker on a busy machine needs this long to answer.
const PROBE_GRACE_MS = 30;

type Phase = 'queued' | 'running' | 'ended';

/** A run's time. The wait for a worker counts against one limit, and the program against another. */
export class Clock {
  readonly #queue: Countdown;
  readonly deadline: Countdown;
  #phase: Phase = 'queued';
  #holds = 0;
  /** The next probe, or the end of the open probe's grace. */
  #probeTimer: NodeJS.Timeout | undefined;
  #probeOverdue = false;

  /** `idle` resolves when the program has nothing to compute. */
  constructor(
    { timeoutMs, queueTimeoutMs }: { timeoutMs: number | null; queueTimeoutMs: number },
    private readonly idle: () => Promise<void>,
    expire: (reason: Failure) => void,
  ) {
    const late = `The program did not finish within ${timeoutMs} ms.`;
    const neverStarted = `The program never started: it had no worker after waiting ${queueTimeoutMs} ms. Try again.`;
    this.deadline = new Countdown(timeoutMs, () => expire(new Failure('timeout', late)));
    this.#queue = new Countdown(queueTimeoutMs, () => expire(new Failure('timeout', neverStarted)));
  }

  enter(phase: Phase): void {
    if (this.#phase === 'ended') return;
    this.#phase = phase;
    if (phase === 'ended') clearTimeout(this.#probeTimer);
    this.#update();
  }

  /** Until the returned function is called, the deadline counts only while the program computes. */
  hold(): () => void {
    if (this.#phase === 'ended') return ignore;
    let held = true;
    this.#holds++;
    if (this.#probeTimer === undefined) this.#probe();
    this.#update();
    return () => {
      if (held) this.#holds--;
      held = false;
      detached(() => this.#update());
    };
  }

  #probe(): void {
    this.#probeTimer = undefined;
    if (this.#holds === 0) return;
    this.#probeTimer = setTimeout(() => this.#setOverdue(true), PROBE_GRACE_MS).unref();
    this.idle().then(() => {
      clearTimeout(this.#probeTimer);
      this.#setOverdue(false);
      if (this.#phase !== 'ended') this.#probeTimer = setTimeout(() => this.#probe(), PROBE_EVERY_MS).unref();
    });
  }

  #setOverdue(overdue: boolean): void {
    this.#probeOverdue = overdue;
    this.#update();
  }

  #update(): void {
    this.#queue.setCounting(this.#phase === 'queued');
    this.deadline.setCounting(this.#phase === 'running' && (this.#holds === 0 || this.#probeOverdue));
  }
}
