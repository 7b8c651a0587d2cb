import { ignore, onAbort } from '../core/async.js';
import { messageOf } from '../core/errors.js';
import { Gate } from '../core/gate.js';
import type { SandboxMode } from '../core/runtime.js';
import type { RunStore } from '../core/store.js';
import type { PinnedPrompt } from '../prompt/pin.js';
import type { AdditionalContext } from '../types.js';
import { toContent } from './calls/outcome.js';
import type { Run } from './run.js';
import type { StopReason } from './stop-reasons.js';
import type { Toolbox } from './toolbox.js';

/** A reset could not clean up. The agent's programs fail until a later reset succeeds. */
export class CodeResetFailedError extends Error {
  override readonly name = 'CodeResetFailedError';
}

const RESET_NOTICE =
  'The program environment was reset, so its variables are gone. The effects of completed tool calls remain.';

/** All that an executor keeps for one agent. It does not hold the object that names the agent. */
export class Agent {
  /** Its programs take turns, and so does the clearing of their variables. */
  readonly lock = new Gate(1);
  lockHolder: Run | undefined;
  readonly runs = new Set<Run>();
  readonly notices: AdditionalContext[] = [];
  pinned: PinnedPrompt | undefined;
  /** What `setSandboxMode` chose. */
  mode: SandboxMode | undefined;
  resetFailed = false;
  /** The `stateOwner` of its variables in each toolbox. No other executor knows these objects. */
  readonly #owners = new Map<Toolbox, object>();
  readonly #batches = new Map<AbortController, Promise<unknown>>();
  #resetting: Promise<void> | undefined;

  /** `name` is set for an agent that is a string. */
  constructor(readonly name: string | undefined) {}

  get isBusy(): boolean {
    return this.#batches.size > 0;
  }

  get hasVariables(): boolean {
    return this.#owners.size > 0;
  }

  ownerIn(toolbox: Toolbox): object {
    const owner = this.#owners.get(toolbox) ?? {};
    this.#owners.set(toolbox, owner);
    return owner;
  }

  addRun(run: Run): void {
    this.runs.add(run);
    run.toolbox.users.add(this);
  }

  removeRun(run: Run): void {
    this.runs.delete(run);
    this.#leaveIfDone(run.toolbox);
  }

  /** Runs a batch under a signal that the agent's disposal aborts too. */
  track<T>(signal: AbortSignal | undefined, run: (stop: AbortSignal) => Promise<T>): Promise<T> {
    const stop = new AbortController();
    const stopListening = onAbort(signal, () => stop.abort());
    const running = run(stop.signal).finally(() => {
      stopListening();
      this.#batches.delete(stop);
    });
    this.#batches.set(stop, running.catch(ignore));
    return running;
  }

  /** Even an idle environment goes: work left behind in it would keep the old mode's rights. */
  changeMode(mode: SandboxMode, store?: RunStore): Promise<void> {
    this.mode = mode;
    return this.forgetVariables({ kind: 'cleared', message: 'The sandbox mode changed.' }, store);
  }

  /** Stops its programs and clears their variables. If there were any, the model is told. With `store`, they are not rebuilt. */
  forgetVariables(reason: StopReason, store?: RunStore): Promise<void> {
    if (this.hasVariables) this.#tellOfReset();
    return this.#interrupt(reason, () => this.#forget(store));
  }

  reset(toolbox: Toolbox): Promise<void> {
    this.ownerIn(toolbox);
    this.#resetting ??= this.#interrupt({ kind: 'cleared', message: 'The environment was reset.' }, async () => {
      this.resetFailed = true;
      await this.#forget(toolbox.ctx.store).catch((cause) => {
        throw new CodeResetFailedError(`The environment could not be reset: ${messageOf(cause)}`, { cause });
      });
      this.resetFailed = false;
      this.#tellOfReset();
    }).finally(() => {
      this.#resetting = undefined;
    });
    return this.#resetting;
  }

  /** Cancels its programs in one toolbox, and releases its environment there. */
  async leave(toolbox: Toolbox): Promise<void> {
    const runs = [...this.runs].filter((run) => run.toolbox === toolbox);
    await Promise.all(runs.map((run) => run.stop({ kind: 'cancelled' })));
    await this.#release([toolbox]);
  }

  async dispose(): Promise<void> {
    for (const stop of this.#batches.keys()) stop.abort();
    await Promise.all(this.#batches.values());
    await this.#interrupt({ kind: 'cancelled' }, () => this.#release());
  }

  /** Stops every program, running or waiting, and does `work` ahead of any that comes later. */
  async #interrupt(reason: StopReason, work: () => Promise<void>): Promise<void> {
    const stopped = Promise.all(Array.from(this.runs, (run) => run.stop(reason)));
    await this.lock.enter(new AbortController().signal);
    try {
      await stopped;
      await work();
    } finally {
      this.lock.leave();
    }
  }

  async #forget(store: RunStore | undefined): Promise<void> {
    await this.#release();
    await store?.deleteHistories(this.name);
  }

  async #release(toolboxes = [...this.#owners.keys()]): Promise<void> {
    for (const toolbox of toolboxes) {
      const owner = this.#owners.get(toolbox);
      if (owner) await toolbox.ctx.ptcRuntime.release(owner);
      this.#owners.delete(toolbox);
      this.#leaveIfDone(toolbox);
    }
  }

  #leaveIfDone(toolbox: Toolbox): void {
    if (this.#owners.has(toolbox) || [...this.runs].some((run) => run.toolbox === toolbox)) return;
    toolbox.users.delete(this);
  }

  #tellOfReset(): void {
    if (this.notices.length === 0) this.notices.push({ source: 'reset', content: toContent(RESET_NOTICE) });
  }
}
