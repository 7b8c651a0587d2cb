import { ignore } from '../../core/async.js';
import { BindingRejection } from '../../core/binding-values.js';
import { messageOf } from '../../core/errors.js';
import type { WritingFunction } from '../../core/json/written.js';
import { type Frame, Kind, RAW_TARGET } from '../../core/protocol/frames.js';
import { withMayPoll } from '../../core/protocol/polling.js';
import type { BindingNamespace } from '../../core/runtime.js';
import type { Worker } from '../connection/worker.js';
import { readArgument, resultFrame } from './attachments.js';
import { Pacer } from './pacer.js';
import { Polling } from './polling.js';
import { rejectFrame } from './rejection.js';
import type { Run } from './run.js';
import { WaitTimer } from './wait-timer.js';

// Past either, the worker's further calls wait in its own memory until some of these settle.
const MAX_OPEN_CALLS = 10_000;
const MAX_OPEN_BYTES = 32 * 2 ** 20;

/** Carries one program's calls to the host's functions, and their results back. */
export class CallRouter {
  readonly names: string[][];
  readonly #targets: { namespace: BindingNamespace; name: string }[];
  /** A worker numbers its calls across runs. These are its numbers before this program, and before this run. */
  readonly #lastBeforeProgram: number;
  readonly #lastBeforeRun: number;
  readonly #waitTimer: WaitTimer;
  /** Absent where the observer holds calls back itself. */
  readonly #pacer: Pacer | undefined;
  readonly #polling = new Polling();
  #open = 0;
  #openBytes = 0;
  #held = false;
  #isBehind = false;
  #closed = false;

  constructor(
    private readonly worker: Worker,
    private readonly run: Run,
  ) {
    const { bindings } = run.spec;
    this.#waitTimer = new WaitTimer(run.caller.node);
    this.#pacer = run.caller.observer?.behind ? undefined : new Pacer();
    worker.channel.onPace = () => this.#reviewPace();
    this.#reviewPace();
    this.#lastBeforeProgram = worker.callCount;
    this.#lastBeforeRun = worker.callCount - run.callCount;
    this.names = bindings.map(({ functions }) => Object.keys(functions));
    this.#targets = bindings.flatMap((namespace, index) =>
      (this.names[index] as string[]).map((name) => ({ namespace, name })),
    );
  }

  /** Throws, having called nothing, if the frame is not a valid next call. */
  receive({ kind, id, target, payload }: Frame): void {
    if (id !== ++this.worker.callCount) throw new Error(`call ${id} came out of order`);
    const isRaw = target >= RAW_TARGET;
    const found = this.#targets[isRaw ? target - RAW_TARGET : target];
    if (found === undefined) throw new Error(`function ${target} does not exist`);
    if (this.#closed) return;
    this.#polling.called();
    const { namespace, name } = found;
    const { maxMessageBytes } = this.run.settings;
    if (kind === Kind.call && payload.length > maxMessageBytes)
      throw new Error(`an argument is over the limit of ${maxMessageBytes} bytes`);
    const argument = readArgument(payload, this.run.lenient);
    const bytes = payload.length;
    const callNumber = ++this.run.callCount;
    this.#count(1, bytes);
    const reject = (error: unknown): void => this.#reply(bytes, () => rejectFrame(id, name, error, maxMessageBytes));
    const start = (): void => {
      try {
        const result = this.run.caller.inContext(() => {
          if (kind === Kind.miscall) {
            const message = [argument, namespace.usage?.(name)].join('\n').trim();
            throw new BindingRejection(name, message, { code: 'INVALID_ARGS' });
          }
          this.run.caller.observer?.calling?.(callNumber);
          // A lazy query starts when its `then` is called, so that has to happen in the context too.
          return Promise.resolve(
            isRaw ? callRaw(namespace, name, argument) : call(namespace, name, argument, maxMessageBytes),
          );
        });
        result.then((value) => this.#reply(bytes, () => this.#measured(target, this.#result(id, name, value))), reject);
      } catch (error) {
        reject(error);
      }
    };
    if (this.#pacer) this.#pacer.add(id, { target, start, drop: reject }, this.#open === 1);
    else start();
  }

  /** The program gave up a call, which is answered all the same. Throws if it never made it. */
  cancel(id: number): void {
    if (id > this.worker.callCount) throw new Error(`call ${id} was cancelled before it was made`);
    if (this.#closed || id <= this.#lastBeforeProgram) return;
    this.#pacer?.withdraw(id);
    this.run.tell((observer) => observer.cancelled?.(id - this.#lastBeforeRun));
  }

  /** Calls `next` once every call so far has reached its binding. It replaces an earlier `next`. */
  whenAllStarted(next: () => void): void {
    if (this.#pacer) this.#pacer.whenAllStarted(next);
    else next();
  }

  /** The program has ended by itself. */
  finish(): void {
    this.#pacer?.finish();
    this.close();
  }

  /** From now on nothing is called and nothing is answered. */
  close(): void {
    this.#closed = true;
    this.#pacer?.close();
    this.worker.channel.onPace = ignore;
    this.#waitTimer.setHasOpenCalls(false);
    if (this.#held) this.worker.channel.hold(false);
  }

  #reply(bytes: number, frame: () => Buffer): void {
    if (this.#closed) return;
    this.#count(-1, -bytes);
    const reply = frame();
    if (this.#open > 0) this.worker.channel.sendSoon(reply);
    else this.worker.channel.send(this.#polling.replying() ? withMayPoll(reply) : reply);
  }

  #count(calls: number, bytes: number): void {
    this.#open += calls;
    this.#openBytes += bytes;
    this.#waitTimer.setHasOpenCalls(this.#open > 0);
    const full = this.#open >= MAX_OPEN_CALLS || this.#openBytes >= MAX_OPEN_BYTES;
    if (full === this.#held) return;
    this.#held = full;
    this.worker.channel.hold(full && this.worker.alive);
    this.#reviewPace();
  }

  /** A worker whose frames are held may be stuck in a write, and then reads nothing until more calls settle. */
  #reviewPace(): void {
    const isBehind = this.worker.channel.isBehind && !this.#held;
    if (isBehind === this.#isBehind) return;
    this.#isBehind = isBehind;
    if (this.#pacer) this.#pacer.setBehind(isBehind);
    else this.run.tell((observer) => observer.behind?.(isBehind));
  }

  #measured(target: number, frame: Buffer): Buffer {
    this.#pacer?.noteResult(target, frame.length);
    return frame;
  }

  #result(id: number, name: string, returned: unknown): Buffer {
    const maxBytes = this.run.settings.maxMessageBytes;
    try {
      return resultFrame(id, returned ?? null, maxBytes, this.run.lenient);
    } catch (error) {
      const message = `${name} ran, but its result cannot reach the program: ${messageOf(error)}`;
      return rejectFrame(id, name, new BindingRejection(name, message, { code: 'INVALID_TOOL_OUTPUT' }), maxBytes);
    }
  }
}

function call({ functions }: BindingNamespace, name: string, argument: unknown, maxBytes: number): unknown {
  const writing: WritingFunction | undefined = functions[name];
  return writing?.writesJson ? writing(argument, maxBytes) : functions[name]?.(argument);
}

function callRaw(namespace: BindingNamespace, name: string, argument: unknown): unknown {
  if (namespace.raw) return namespace.raw(name, argument);
  throw new BindingRejection(name, `${name} has no raw form. Call it without .raw.`, { code: 'UNKNOWN_TOOL' });
}
