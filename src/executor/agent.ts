import { ignore, onAbort } from '../core/async.js';
import { messageOf } from '../core/errors.js';
import type { PtcRuntime, SandboxMode } from '../core/runtime.js';
import type { PinnedPrompt } from '../prompt/pin.js';
import type { AdditionalContext } from '../types.js';
import { toContent } from './calls/outcome.js';
import { AgentPrograms } from './toolbox.js';

/** A reset could not clean up. The agent's programs fail until a later reset succeeds. */
export class CodeResetFailedError extends Error {
  override readonly name = 'CodeResetFailedError';
}

/** All that an executor keeps for one agent. */
export class AgentState {
  readonly programs: AgentPrograms;
  readonly notices: AdditionalContext[] = [];
  readonly cleanUps = new Set<() => Promise<void>>();
  pinned: PinnedPrompt | undefined;
  readonly #batches = new Map<AbortController, Promise<unknown>>();
  #resetting: Promise<void> | undefined;

  constructor(
    owner: object,
    private readonly runtime: PtcRuntime,
  ) {
    this.programs = new AgentPrograms(owner);
  }

  get needsDisposal(): boolean {
    return this.runtime.retainsState || this.#batches.size + this.cleanUps.size > 0;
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

  async changeMode(mode: SandboxMode): Promise<void> {
    this.programs.mode = mode;
    const stopped = this.programs.stop('The sandbox mode changed.');
    // Even an idle environment goes now: work left behind in it would keep the old mode's rights.
    const clear = async (): Promise<void> => {
      if (this.programs.hasState) this.#tellOfReset();
      await this.#release();
    };
    await this.#holdPrograms(stopped.then(clear));
  }

  reset(): Promise<void> {
    this.#resetting ??= this.#holdPrograms(this.#reset()).finally(() => {
      this.#resetting = undefined;
    });
    return this.#resetting;
  }

  async dispose(): Promise<void> {
    for (const stop of this.#batches.keys()) stop.abort();
    await Promise.all(this.#batches.values());
    await Promise.all([this.#release(), ...Array.from(this.cleanUps, (cleanUp) => cleanUp())]);
  }

  async #reset(): Promise<void> {
    const stopped = this.programs.stop('The environment was reset.');
    try {
      await this.#release().finally(() => stopped);
    } catch (cause) {
      this.programs.refusal = 'the environment could not be reset. No program can run until the host resets it.';
      throw new CodeResetFailedError(`The environment could not be reset: ${messageOf(cause)}`, { cause });
    }
    this.programs.refusal = undefined;
    this.#tellOfReset();
  }

  #tellOfReset(): void {
    this.programs.hasState = false;
    if (this.notices.length > 0) return;
    this.notices.push({
      source: 'reset',
      content: toContent(
        'The program environment was reset, so its variables are gone. The effects of completed tool calls remain.',
      ),
    });
  }

  async #release(): Promise<void> {
    if (this.runtime.retainsState) await this.runtime.release(this.programs.owner);
  }

  #holdPrograms(work: Promise<void>): Promise<void> {
    this.programs.cleanup = Promise.allSettled([this.programs.cleanup, work]).then(ignore);
    return work;
  }
}
