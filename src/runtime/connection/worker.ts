import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { ignore } from '../../core/async.js';
import { messageOf } from '../../core/errors.js';
import { type Frame, Kind } from '../../core/protocol/frames.js';
import type { Backend } from '../backends/types.js';
import { excessFailure, type Failure, protocolFailure } from '../failure.js';
import type { WorkerProcess } from '../launch/types.js';
import type { Settings } from '../options.js';
import { Channel } from './channel.js';
import { removeWorkerFolder, type WorkerFolder } from './folders.js';
import { readToEnd } from './last-bytes.js';
import { type OutputListener, readOutputs } from './outputs.js';
import { Watchdog } from './watchdog.js';

/** Gets all that a worker sends. A throw from `frame` or `mark` is the worker's fault. */
export interface WorkerListener extends OutputListener {
  frame(frame: Frame): void;
  failed(failure: Failure): void;
}

export type WorkerSettings = Settings & Pick<Backend, 'ownMemoryMb'>;

/** Whether a frame may cross the end of its run on the way, and then means nothing. */
export function mayComeLate({ kind }: Frame): boolean {
  return kind === Kind.idle || kind === Kind.attach || kind === Kind.cancelCall;
}

/** One worker process from start to end, whatever its backend. What it sends goes to one listener at a time. */
export class Worker {
  readonly marker = randomUUID().slice(-12);
  readonly pid: number;
  readonly channel: Channel;
  /** Resolves when the process is gone and its output is read, to how it ended. */
  readonly ended: Promise<string>;
  /** Resolves when its folder is gone too. */
  readonly cleaned: Promise<void>;
  alive = true;
  runCount = 0;
  callCount = 0;
  probeCount = 0;
  /** Sees each frame first, and returns whether it has taken it. */
  takeAside: ((frame: Frame) => boolean) | undefined;

  readonly #watchdog: Watchdog;
  #listener: WorkerListener | undefined;
  /** Set if it was ended for passing a limit. */
  #excess: Failure | undefined;
  #onEnded: (how: string) => void = ignore;

  constructor(
    private readonly child: WorkerProcess,
    private readonly folder: WorkerFolder,
    settings: WorkerSettings,
  ) {
    this.pid = child.pid;
    const excess = (what: string): void => void this.#endForExcess(what);
    this.channel = new Channel(child, folder.path, settings, {
      frame: (frame) => {
        // That a worker is spent matters only to whoever means to reuse it.
        if (this.takeAside?.(frame) || frame.kind === Kind.spent) return;
        if (this.#listener) this.#listener.frame(frame);
        else if (!mayComeLate(frame)) throw new Error('it spoke outside a run');
      },
      fault: (fault) => this.#fail(protocolFailure(fault)),
      excess,
      closed: () => this.kill(),
    });
    readOutputs(child.outputs, this.marker, {
      currentRun: () => this.runCount,
      listener: () => this.#listener,
      failed: (error) => this.#fail(protocolFailure(messageOf(error))),
    });
    this.#watchdog = new Watchdog(child, folder.path, settings, excess);
    this.ended = this.#untilEnded();
    this.cleaned = this.ended.then(() => removeWorkerFolder(folder));
    this.cleaned.catch(ignore);
  }

  /** A cleaner of old temporary files may have taken an idle worker's folder. */
  isFit(): boolean {
    return this.alive && existsSync(this.folder.home);
  }

  /** Returns what stops waiting, so that a long-lived worker holds nothing of its past runs. */
  onEnded(listener: (how: string) => void): () => void {
    this.#onEnded = listener;
    if (!this.alive) this.ended.then(listener);
    return () => {
      this.#onEnded = ignore;
    };
  }

  /** Without a listener the worker is idle: its output is dropped, and a frame ends it. */
  listen(listener: WorkerListener | undefined): void {
    this.#listener = listener;
    this.channel.hold(false);
    // The limits are for programs, and a worker that is starting has run none.
    if (this.runCount > 0) this.#watchdog.watch(listener ? 'running' : 'idle');
  }

  /** Ends a worker whose files are past their limit, and says so. A regular check may have ended it a moment before. */
  async checkFiles(): Promise<Failure | undefined> {
    const excess = this.alive ? await this.#watchdog.checkFiles() : undefined;
    return excess ? this.#endForExcess(excess) : this.#excess;
  }

  kill(): void {
    if (this.alive) this.child.kill();
    this.alive = false;
    this.#watchdog.stop();
  }

  #endForExcess(excess: string): Failure {
    const failure = excessFailure(excess);
    // A check may finish after the worker was ended for another reason, and that one counts.
    if (this.alive) this.#excess = failure;
    this.#fail(failure);
    return failure;
  }

  #fail(failure: Failure): void {
    this.#listener?.failed(failure);
    this.kill();
  }

  async #untilEnded(): Promise<string> {
    const { toWorker, fromWorker, outputs, exited } = this.child;
    const streams = [fromWorker, ...outputs];
    const how = await exited;
    this.alive = false;
    this.#watchdog.stop();
    this.channel.hold(false);
    await readToEnd(streams);
    for (const stream of [toWorker, ...streams]) stream.destroy();
    this.#onEnded(how);
    return how;
  }
}
