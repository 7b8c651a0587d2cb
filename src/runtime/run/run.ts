import { detached } from '../../core/async-context.js';
import { messageOf } from '../../core/errors.js';
import type { RunOptions } from '../../core/runtime.js';
import { Failure } from '../failure.js';
import type { Settings } from '../options.js';
import type { ResolvedSpec } from '../resolve.js';
import { Attachments, attachmentLimits } from './attachments.js';
import type { Caller } from './caller.js';
import { Capture } from './capture.js';
import { Clock } from './clock.js';
import { Probes } from './probes.js';

/** What the stages of one run share: its output, its clock and its reason for stopping. */
export class Run {
  readonly capture: Capture;
  readonly attachments: Attachments;
  readonly lenient: boolean;
  readonly clock: Clock;
  readonly probes = new Probes();
  /** Whether it ever had a worker. */
  hasStarted = false;
  /** Why it was stopped, unless it ended by itself. */
  stopReason: Failure | undefined;
  /** Whether its output says that its owner's variables went before it began. */
  knowsOfLoss = false;
  callCount = 0;
  readonly #stop = new AbortController();

  constructor(
    readonly spec: ResolvedSpec,
    readonly settings: Settings,
    readonly caller: Caller,
  ) {
    const { maxOutputBytes, queueTimeoutMs } = settings;
    const onText = caller.observer?.output && ((text: string) => this.tell((observer) => observer.output?.(text)));
    this.lenient = caller.observer?.lenient === true;
    const onOverflow = this.lenient ? undefined : () => this.stop(outputLimit(maxOutputBytes));
    this.capture = new Capture(maxOutputBytes, onOverflow, onText);
    this.attachments = new Attachments(attachmentLimits(settings.maxMessageBytes));
    this.clock = new Clock(
      { timeoutMs: spec.timeoutMs, queueTimeoutMs },
      () => this.probes.idle(),
      (reason) => this.stop(reason),
    );
  }

  /** Fires with `stopReason`. */
  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  /** The run has a worker. This happens again if that worker turns out to be dead. */
  start(): void {
    this.clock.enter('running');
    if (this.hasStarted) return;
    this.hasStarted = true;
    this.tell((observer) =>
      observer.started?.({
        holdClock: () => detached(() => this.clock.hold()),
        idle: () => detached(() => this.probes.idle()),
        spentMs: () => this.clock.deadline.spentMs,
        setSpentMs: (ms) => void detached(() => Object.assign(this.clock.deadline, { spentMs: ms })),
      }),
    );
  }

  /** The first reason is the one that counts. */
  stop(reason: Failure): void {
    if (this.stopReason) return;
    this.stopReason = reason;
    detached(() => {
      this.#stop.abort(reason);
      this.endCalls();
    });
  }

  /** No binding is called from now on. */
  endCalls(): void {
    if (!this.caller.node.live) return;
    this.caller.node.end();
    this.probes.close();
    this.tell((observer) => observer.stopped?.());
  }

  admitsFile(): boolean {
    let admits = true;
    this.tell((observer) => {
      admits = observer.admitsFile?.() ?? true;
    });
    return admits;
  }

  /** An observer that throws is the host's fault, and must not cost the program its run. */
  tell(say: (observer: RunOptions) => void): void {
    const { observer, inContext } = this.caller;
    try {
      if (observer) inContext(() => say(observer));
    } catch (error) {
      process.emitWarning(`A run's observer threw: ${messageOf(error)}`);
    }
  }
}

function outputLimit(maxOutputBytes: number): Failure {
  return new Failure(
    'output-limit',
    `The program's output passed the limit of ${maxOutputBytes} bytes. Show a summary, or a slice.`,
  );
}
