import { BindingRejection } from '../../core/binding-values.js';
import { messageOf } from '../../core/errors.js';
import { type Frame, Kind, RAW_TARGET } from '../../core/protocol/frames.js';
import type { BindingNamespace } from '../../core/runtime.js';
import type { Worker } from '../connection/worker.js';
import { readArgument, resultFrame } from './attachments.js';
import { rejectFrame } from './rejection.js';
import type { Run } from './run.js';
import { WaitTimer } from './wait-timer.js';

// Past either, the worker's further calls wait in its own memory until some of these settle.
const MAX_OPEN_CALLS = 10_000;
const MAX_OPEN_BYTES = 256 * 2 ** 20;

/** Carries one program's calls to the host's functions, and their results back. */
export class CallRouter {
  readonly names: string[][];
  readonly #targets: { namespace: BindingNamespace; name: string }[];
  /** A worker numbers its calls across runs. These are its numbers before this program, and before this run. */
  readonly #lastBeforeProgram: number;
  readonly #lastBeforeRun: number;
  readonly #waitTimer: WaitTimer;
  #open = 0;
  #openBytes = 0;
  #held = false;
  #closed = false;

  constructor(
    private readonly worker: Worker,
    private readonly run: Run,
  ) {
    const { bindings } = run.spec;
    this.#waitTimer = new WaitTimer(run.caller.node);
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
    const { namespace, name } = found;
    const { maxMessageBytes } = this.run.settings;
    if (kind === Kind.call && payload.length > maxMessageBytes)
      throw new Error(`an argument is over the limit of ${maxMessageBytes} bytes`);
    const argument = readArgument(payload, this.run.lenient);
    const bytes = payload.length;
    const callNumber = ++this.run.callCount;
    this.#count(1, bytes);
    const reject = (error: unknown): void => this.#reply(bytes, () => rejectFrame(id, name, error, maxMessageBytes));
    try {
      const result = this.run.caller.inContext(() => {
        if (kind === Kind.miscall) {
          const message = [argument, namespace.usage?.(name)].join('\n').trim();
          throw new BindingRejection(name, message, { code: 'INVALID_ARGS' });
        }
        this.run.caller.observer?.calling?.(callNumber);
        // A lazy query starts when its `then` is called, so that has to happen in the context too.
        return Promise.resolve(isRaw ? callRaw(namespace, name, argument) : namespace.functions[name]?.(argument));
      });
      result.then((value) => this.#reply(bytes, () => this.#result(id, name, value)), reject);
    } catch (error) {
      reject(error);
    }
  }

  /** The program gave up a call, which is answered all the same. Throws if it never made it. */
  cancel(id: number): void {
    if (id > this.worker.callCount) throw new Error(`call ${id} was cancelled before it was made`);
    if (this.#closed || id <= this.#lastBeforeProgram) return;
    this.run.tell((observer) => observer.cancelled?.(id - this.#lastBeforeRun));
  }

  /** From now on nothing is called and nothing is answered. */
  close(): void {
    this.#closed = true;
    this.#waitTimer.setHasOpenCalls(false);
    if (this.#held) this.worker.channel.hold(false);
  }

  #reply(bytes: number, frame: () => Buffer): void {
    if (this.#closed) return;
    this.#count(-1, -bytes);
    if (this.#open === 0) this.worker.channel.send(frame());
    else this.worker.channel.sendSoon(frame());
  }

  #count(calls: number, bytes: number): void {
    this.#open += calls;
    this.#openBytes += bytes;
    this.#waitTimer.setHasOpenCalls(this.#open > 0);
    const full = this.#open >= MAX_OPEN_CALLS || this.#openBytes >= MAX_OPEN_BYTES;
    if (full !== this.#held) this.worker.channel.hold(full && this.worker.alive);
    this.#held = full;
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

function callRaw(namespace: BindingNamespace, name: string, argument: unknown): unknown {
  if (namespace.raw) return namespace.raw(name, argument);
  throw new BindingRejection(name, `${name} has no raw form. Call it without .raw.`, { code: 'UNKNOWN_TOOL' });
}
