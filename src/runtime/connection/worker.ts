import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { atMost, deferred, ignore } from '../../core/async.js';
import { messageOf } from '../../core/errors.js';
import { type Frame, frameReader, Kind } from '../../core/protocol/frames.js';
import type { Backend } from '../backends/types.js';
import { Failure, protocolFailure } from '../failure.js';
import type { WorkerProcess } from '../launch/types.js';
import type { Settings } from '../options.js';
import { removeWorkerFolder, type WorkerFolder } from './folders.js';
import { ImageStore } from './images.js';
import { type OutputListener, readOutputs } from './outputs.js';
import { findExcess } from './watchdog.js';

/** Whoever has the worker's attention. A throw from `frame` or `mark` is the worker's fault. */
export interface WorkerListener extends OutputListener {
  frame(frame: Frame): void;
  failed(failure: Failure): void;
}

export type WorkerSettings = Settings & Pick<Backend, 'ownMemoryMb'>;

const START_LIMIT_MS = 60_000;
const DRAIN_MS = 500;
const WATCH_MS = 200;
const IDLE_WATCH_MS = 2000;
// Room for a diagnostic, however low the limits on messages are set.
const MIN_FRAME_BYTES = 2 ** 20;

/** The host's end of one worker process, whatever its backend. */
export class Worker {
  readonly marker = randomUUID().slice(-12);
  readonly images: ImageStore;
  /** Resolves when the process is gone and its output is read, to how it ended. */
  readonly ended: Promise<string>;
  /** Resolves when its folder is gone too. */
  readonly cleaned: Promise<void>;
  alive = true;
  /** The connection broke with the host's last message unread. */
  missedMessage = false;
  runCount = 0;
  callCount = 0;
  probeCount = 0;

  #listener: WorkerListener | undefined;
  #onEnded: (how: string) => void = ignore;
  #outgoing: Buffer[] = [];
  #outgoingBytes = 0;
  #watch: NodeJS.Timeout | undefined;

  constructor(
    private readonly child: WorkerProcess,
    private readonly folder: WorkerFolder,
    private readonly settings: WorkerSettings,
  ) {
    this.images = new ImageStore(folder.path);
    const streams = [child.fromWorker, ...child.outputs];
    const closed = Promise.all(
      streams.map((stream) => new Promise((resolve) => (stream.closed ? resolve(0) : stream.once('close', resolve)))),
    );
    this.#readControl();
    readOutputs(child.outputs, this.marker, {
      currentRun: () => this.runCount,
      listener: () => this.#listener,
      failed: (error) => this.#fail(protocolFailure(messageOf(error))),
    });
    this.ended = child.exited.then(async (how) => {
      this.alive = false;
      clearTimeout(this.#watch);
      child.fromWorker.resume();
      // With full access, a process that the program started may still hold the streams.
      await atMost(DRAIN_MS, closed);
      for (const stream of [child.toWorker, ...streams]) stream.destroy();
      this.#onEnded(how);
      return how;
    });
    this.cleaned = this.ended.then(() => removeWorkerFolder(folder));
    this.cleaned.catch(ignore);
  }

  /** Resolves when the worker is confined and waiting. Rejects with a Failure. */
  ready(): Promise<void> {
    const ready = deferred();
    let said = '';
    this.#listener = {
      frame: ({ kind, payload }) => {
        this.#listener = undefined;
        if (kind === Kind.ready) return ready.resolve();
        const refusal = JSON.parse(payload.toString());
        ready.reject(new Failure(refusal.kind, refusal.message));
      },
      text: (bytes) => {
        said = (said + bytes).slice(-2000);
      },
      mark: ignore,
      outputEnded: ignore,
      failed: ready.reject,
    };
    this.ended.then((how) =>
      ready.reject(new Failure('worker-exit', `The worker ${how} while starting. ${said}`.trim())),
    );
    const limit = setTimeout(
      () => this.#fail(new Failure('worker-exit', `The worker was not ready after ${START_LIMIT_MS} ms.`)),
      START_LIMIT_MS,
    ).unref();
    return ready.promise.finally(() => clearTimeout(limit));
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
    this.child.fromWorker.resume();
    this.#watchSoon();
  }

  /** Sends at once. */
  send(frame: Buffer): void {
    this.#outgoing.push(frame);
    this.#flush();
  }

  /** Sends with whatever else is ready in this turn of the event loop. */
  sendSoon(frame: Buffer): void {
    this.#outgoingBytes += frame.length;
    if (this.#outgoing.push(frame) === 1) process.nextTick(() => this.#flush());
    if (this.#outgoingBytes > MIN_FRAME_BYTES) this.#flush();
  }

  /** While held, the worker's frames wait in its own memory. */
  hold(held: boolean): void {
    if (held && this.alive) this.child.fromWorker.pause();
    else this.child.fromWorker.resume();
  }

  kill(): void {
    if (this.alive) this.child.kill();
    this.alive = false;
  }

  #fail(failure: Failure): void {
    this.#listener?.failed(failure);
    this.kill();
  }

  #flush(): void {
    const { toWorker } = this.child;
    const frames = this.#outgoing;
    this.#outgoing = [];
    this.#outgoingBytes = 0;
    if (frames.length === 0) return;
    if (!toWorker.writable) this.missedMessage = true;
    else toWorker.write(frames.length === 1 ? (frames[0] as Buffer) : Buffer.concat(frames));
    if (toWorker.writableLength > this.settings.maxMemoryMb * 2 ** 20) {
      this.#fail(protocolFailure('it left more results unread than its memory could hold'));
    }
  }

  #readControl(): void {
    const { maxMessageBytes, maxOutputBytes } = this.settings;
    let feed = frameReader(Math.max(maxMessageBytes, maxOutputBytes, MIN_FRAME_BYTES), (frame) => {
      if (this.#listener === undefined) throw new Error('it spoke outside a run');
      this.#listener.frame(frame);
    });
    this.child.toWorker.on('error', () => {
      this.missedMessage = true;
    });
    this.child.fromWorker
      .on('data', (chunk: Buffer) => {
        try {
          feed(chunk);
        } catch (error) {
          feed = ignore;
          this.#fail(protocolFailure(messageOf(error)));
        }
      })
      .on('close', () => this.kill())
      .resume();
  }

  #watchSoon(): void {
    clearTimeout(this.#watch);
    if (!this.alive) return;
    const check = async (): Promise<void> => {
      const excess = await findExcess(this.child.pid, this.folder.path, this.settings);
      if (excess) this.#fail(new Failure('worker-exit', `The worker was ended: it ${excess}.`));
      else this.#watchSoon();
    };
    this.#watch = setTimeout(check, this.#listener ? WATCH_MS : IDLE_WATCH_MS).unref();
  }
}
