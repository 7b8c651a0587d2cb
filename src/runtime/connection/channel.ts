import type { Socket } from 'node:net';
import { ignore } from '../../core/async.js';
import { messageOf } from '../../core/errors.js';
import { type Frame, frameReader } from '../../core/protocol/frames.js';
import type { WorkerProcess } from '../launch/types.js';
import type { Settings } from '../options.js';
import { Outbox } from './outbox.js';

// Room for a diagnostic, however low the limits on messages are set.
const MIN_FRAME_BYTES = 2 ** 20;
const BATCH_BYTES = 2 ** 20;

interface ChannelListener {
  /** A throw is the worker's fault. */
  frame(frame: Frame): void;
  /** The worker broke the protocol in this way. */
  fault(fault: string): void;
  /** The worker passed a limit. Gets words that follow "it". */
  excess(excess: string): void;
  closed(): void;
}

/** Carries frames to and from one worker. */
export class Channel {
  /** The connection broke with the host's last message unread. */
  missedMessage = false;
  /** Called when `isBehind` may have changed. */
  onPace: () => void = ignore;
  readonly #outbox: Outbox;
  #outgoing: Buffer[] = [];
  #outgoingBytes = 0;

  constructor(
    private readonly sockets: Pick<WorkerProcess, 'toWorker' | 'fromWorker'>,
    folder: string,
    settings: Settings,
    listener: ChannelListener,
  ) {
    const { maxMessageBytes, maxOutputBytes, maxMemoryMb, maxScratchMb } = settings;
    this.#outbox = new Outbox(sockets.toWorker, folder, Math.max(maxMemoryMb, 4 * maxScratchMb), {
      paceChanged: () => this.onPace(),
      excess: listener.excess,
    });
    let feed = frameReader(Math.max(maxMessageBytes, maxOutputBytes, MIN_FRAME_BYTES), listener.frame);
    const missed = (): void => {
      this.missedMessage = true;
    };
    surviveFailedWrites(sockets.toWorker.on('error', missed), missed);
    sockets.fromWorker
      .on('data', (chunk: Buffer) => {
        try {
          feed(chunk);
        } catch (error) {
          feed = ignore;
          listener.fault(messageOf(error));
        }
      })
      .on('close', listener.closed)
      .resume();
  }

  /** Whether megabytes wait for the worker to read them. */
  get isBehind(): boolean {
    return this.#outbox.isBehind;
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
    if (this.#outgoingBytes > BATCH_BYTES) this.#flush();
  }

  /** While held, the worker's frames wait in its own memory. */
  hold(held: boolean): void {
    if (held) this.sockets.fromWorker.pause();
    else this.sockets.fromWorker.resume();
  }

  #flush(): void {
    const { toWorker } = this.sockets;
    const frames = this.#outgoing;
    this.#outgoing = [];
    this.#outgoingBytes = 0;
    if (frames.length === 0 || this.missedMessage) return;
    if (!toWorker.writable) this.missedMessage = true;
    else this.#outbox.write(frames.length === 1 ? (frames[0] as Buffer) : Buffer.concat(frames));
  }
}

/**
 * Node destroys a socket when a write fails, and with it whatever has not been read. A worker may
 * send its result and exit while replies are on their way, so the socket has to stay readable.
 */
function surviveFailedWrites(socket: Socket, onFailure: () => void): void {
  const { _write: write, _writev: writev } = socket;
  const forgive = (done: () => void) => (error?: Error | null) => {
    if (error) onFailure();
    done();
  };
  socket._write = (chunk, encoding, done) => write.call(socket, chunk, encoding, forgive(done));
  socket._writev = (chunks, done) => writev?.call(socket, chunks, forgive(done));
}
