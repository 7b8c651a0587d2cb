import { Socket, type SocketConstructorOpts } from 'node:net';
import { performance } from 'node:perf_hooks';
import process from 'node:process';
import timers from 'node:timers';
import {
  type Frame,
  frameReader,
  Kind,
  type Payload,
  PROTOCOL_VERSION,
  packFrame,
} from '../../src/core/protocol/frames.js';
import { MAY_POLL, POLL_MS } from '../../src/core/protocol/polling.js';
import { FRAMES_IN, FRAMES_OUT, writeAll } from '../descriptors.js';
import { probeAnswerer } from './probes.js';
import { takeRecording, turns } from './recording/recorder.js';

// Taken before they are replaced with ones that follow runs.
const [{ setImmediate }, now] = [timers, performance.now.bind(performance)];
const BATCH_FRAMES = 128;
const LARGE_BYTES = 2 ** 16;

export interface OpenCall {
  /** Gets nothing if its run ends first. */
  settle(reply: Frame | undefined): void;
  /** What the program was given for it. */
  promise(): Promise<unknown>;
}

/** The control channel: sends calls, and pairs the host's replies with them. */
export class Channel {
  readonly open = new Map<number, OpenCall>();
  readonly socket: Socket;
  #outgoing: Buffer[] = [];
  #lastId = 0;
  #mayIdle = false;
  #waitsForCalls = true;
  #answeredAt = 0;
  #pollUntil = 0;
  #mayPoll = false;
  #polling = false;

  constructor(onCommand: (frame: Frame) => void, onHostGone: () => void) {
    const answerProbe = probeAnswerer((frame) => this.send(frame));
    const feed = frameReader(Infinity, (frame) => {
      if (frame.kind === Kind.run || frame.kind === Kind.cancel) return onCommand(frame);
      if (frame.kind === Kind.probe) return answerProbe(frame.id);
      this.#mayPoll = frame.target >= MAY_POLL;
      frame.target &= ~MAY_POLL;
      if (turns && this.open.has(frame.id)) turns.reply(() => this.#settle(frame));
      else this.#settle(frame);
    });
    const buffer = Buffer.allocUnsafe(256 * 1024);
    const callback = (length: number): void => {
      this.#answeredAt = now();
      feed(Buffer.from(buffer.subarray(0, length)));
    };
    const options = { fd: FRAMES_IN, readable: true, writable: false, onread: { buffer, callback } };
    this.socket = new Socket(options as SocketConstructorOpts).on('end', onHostGone).on('error', onHostGone);
  }

  /** Tells the host that this worker is as good as new. Its calls are numbered from 1 again. */
  greet(): void {
    this.#lastId = 0;
    this.send(packFrame(Kind.ready, PROTOCOL_VERSION));
  }

  /** Whether the event loop may run dry once no call is awaited, which ends a run. */
  allowIdle(allowed: boolean): void {
    this.#mayIdle = allowed;
    this.#holdIfWaiting();
  }

  /** Whether open calls hold the run open. They do not once all have lost a race. */
  waitForCalls(waits: boolean): void {
    this.#waitsForCalls = waits;
    this.#holdIfWaiting();
  }

  request(kind: number, target: number, payload: Payload, call: OpenCall): void {
    this.open.set(++this.#lastId, call);
    turns?.called();
    const frame = packFrame(kind, this.#lastId, target, payload);
    const queued = this.#outgoing.push(frame);
    // A lone or large call goes at once; the rest of a burst goes in batches.
    if (this.open.size === 1 || queued === BATCH_FRAMES || frame.length > LARGE_BYTES) this.send();
    else if (queued === 1) process.nextTick(() => this.send());
    if (this.#mayIdle) this.socket.ref();
    if (this.open.size === 1) this.#expectAnswer();
  }

  /** Keeps the event loop polling for a moment, if the last answer came that soon and the host allows it. */
  #expectAnswer(): void {
    const wasQuick = this.#answeredAt < this.#pollUntil;
    this.#pollUntil = now() + POLL_MS;
    if (wasQuick && this.#mayPoll && !this.#polling) this.#poll();
  }

  readonly #poll = (): void => {
    this.#polling = this.open.size > 0 && now() < this.#pollUntil;
    if (this.#polling) setImmediate(this.#poll);
  };

  abandonCalls(): void {
    for (const call of this.open.values()) call.settle(undefined);
    this.open.clear();
  }

  /** Sends what is queued, and then these frames. */
  send(...frames: Buffer[]): void {
    const all = [...takeRecording(), ...this.#outgoing, ...frames];
    this.#outgoing = [];
    if (all.length > 0) writeAll(FRAMES_OUT, all.length === 1 ? (all[0] as Buffer) : Buffer.concat(all));
  }

  #settle(reply: Frame): void {
    const call = this.open.get(reply.id);
    this.open.delete(reply.id);
    call?.settle(reply);
    if (this.#mayIdle) this.#holdIfWaiting();
  }

  #holdIfWaiting(): void {
    if (!this.#mayIdle || (this.#waitsForCalls && this.open.size > 0)) this.socket.ref();
    else this.socket.unref();
  }
}
