import { ignore, keepAlive, onAbort } from '../core/async.js';
import { Gate } from '../core/gate.js';
import type { PtcRunResult } from '../core/runtime.js';
import type { Backend } from './backends/types.js';
import { type Confinement, confinementKey, enforcementFor, startWorker } from './connection/start.js';
import type { Worker } from './connection/worker.js';
import { type Environment, Environments } from './environments.js';
import { asFailure, Failure } from './failure.js';
import { isNested } from './nesting.js';
import type { Settings } from './options.js';
import { WorkerPool } from './pool.js';
import type { ResolvedSpec } from './resolve.js';
import { Capture } from './run/capture.js';
import type { Ending } from './run/ending.js';
import { CANCELLED, exchange, type RunState } from './run/exchange.js';
import { outputLimit, toResult } from './run/result.js';
import { type Program, prepareProgram } from './run/source.js';
import { warmUp } from './run/warm-up.js';

// Starting spares competes with a run for the processor. It waits for the run's end, but only so long.
const RESTOCK_DELAY_MS = { noneLeft: 10, someLeft: 1000 };

/** Takes runs from start to result, on any backend. */
export class Supervisor {
  initializer: string | undefined;
  readonly #pool: WorkerPool;
  readonly #environments: Environments;
  readonly #admission: Gate;
  readonly #active = new Map<RunState, Promise<unknown>>();

  constructor(
    private readonly backend: Backend,
    root: string,
    private readonly settings: Settings,
  ) {
    this.#pool = new WorkerPool(
      (confinement) => startWorker(confinement, backend, root, settings),
      (worker) => warmUp(worker, backend, settings),
    );
    this.#environments = new Environments(settings.maxIdleEnvironments ?? backend.idleEnvironments);
    this.#admission = new Gate(settings.maxConcurrentRuns);
  }

  /** Gets one worker ready for a confinement. If that fails, the first run there says why. */
  async warm(confinement: Confinement): Promise<void> {
    await this.#pool.stock(confinement, confinementKey(confinement), 1)?.catch(ignore);
  }

  run(spec: ResolvedSpec): Promise<PtcRunResult> {
    const { settings } = this;
    const stop = new AbortController();
    const capture = new Capture(settings.maxOutputBytes, () => stop.abort(outputLimit(settings)));
    const run = { spec, settings, capture, stop };
    const stopListening = onAbort(spec.signal, () => stop.abort(CANCELLED));
    const timedOut = (): void =>
      stop.abort(new Failure('timeout', `The program did not finish within ${spec.timeoutMs} ms.`));
    const deadline = spec.timeoutMs === null ? undefined : setTimeout(timedOut, spec.timeoutMs);
    const result = this.#conduct(run).finally(() => {
      clearTimeout(deadline);
      stopListening();
      this.#active.delete(run);
    });
    this.#active.set(run, result);
    return keepAlive(result);
  }

  async release(owner: object): Promise<void> {
    const environment = this.#environments.of(owner);
    const stopped = this.#stopRuns('The run was ended by the release of its environment.', owner);
    // It queues behind the stopped runs, and ahead of any that start from now on.
    await environment.turn.enter(new AbortController().signal);
    try {
      environment.loss = undefined;
      await Promise.all([stopped, this.#environments.clear(environment)]);
    } finally {
      environment.turn.leave();
    }
  }

  async dispose(): Promise<void> {
    await Promise.all([this.#stopRuns('The runtime was disposed.'), this.#pool.close()]);
  }

  #stopRuns(message: string, owner?: object): Promise<unknown> {
    const runs = [...this.#active].filter(([{ spec }]) => owner === undefined || spec.stateOwner === owner);
    for (const [{ stop }] of runs) stop.abort(new Failure('abort', message));
    return Promise.all(runs.map(([, result]) => result));
  }

  async #conduct(run: RunState): Promise<PtcRunResult> {
    const { spec, stop } = run;
    const owner = this.settings.retainState ? spec.stateOwner : undefined;
    const environment = owner && this.#environments.of(owner);
    const entered: Gate[] = [];
    let ending: Ending;
    try {
      for (const gate of [environment?.turn, isNested(spec.signal) ? undefined : this.#admission]) {
        if (gate === undefined) continue;
        await gate.enter(stop.signal);
        entered.push(gate);
      }
      ending = await (environment
        ? this.#inEnvironment(run, environment)
        : this.#inNewWorker(run, confinementKey(spec)));
    } catch (error) {
      ending = { failure: asFailure(error) };
    }
    // With no worker, an exception came before any program ran, and so cost nothing.
    const kept = environment && (environment.worker?.alive ?? ending.failure?.kind === 'exception');
    for (const gate of entered) gate.leave();
    return toResult(run, ending, { kept, enforcement: enforcementFor(spec, this.backend) });
  }

  async #inEnvironment(run: RunState, environment: Environment): Promise<Ending> {
    const key = confinementKey(run.spec);
    try {
      const worker = await this.#environments.wake(environment, key);
      if (environment.loss)
        run.capture.note(`Note: retained variables were cleared before this run: ${environment.loss}.`);
      environment.loss = undefined;
      if (worker === undefined) return await this.#inNewWorker(run, key, environment);
      run.stop.signal.throwIfAborted();
      const ending = await exchange(worker, this.#prepare(run, `program ${++environment.programs}`, true), run);
      return ending.unread ? await this.#inEnvironment(run, environment) : ending;
    } finally {
      if (environment.worker?.alive) this.#environments.rest(environment);
      else await this.#environments.clear(environment).catch(ignore);
    }
  }

  async #inNewWorker(run: RunState, key: string, environment?: Environment, retries = 3): Promise<Ending> {
    const program = this.#prepare(run, 'program', environment !== undefined);
    const restock = (): void => void this.#pool.stock(run.spec, key);
    const timer = setTimeout(restock, RESTOCK_DELAY_MS[this.#pool.count(key) > 1 ? 'someLeft' : 'noneLeft']);
    try {
      const worker = await this.#pool.take(run.spec, key, run.stop.signal);
      if (environment) Object.assign(environment, { worker, key, programs: 1 });
      const ending = (await this.#initialize(run, worker)) ?? (await exchange(worker, program, run));
      // A spare can die just as it is taken. It read no program, so another one may run it.
      return ending.unread && retries > 0 ? await this.#inNewWorker(run, key, environment, retries - 1) : ending;
    } finally {
      clearTimeout(timer);
      setImmediate(restock).unref();
    }
  }

  /** Resolves to an ending only if the worker cannot go on to the program. */
  async #initialize(run: RunState, worker: Worker): Promise<Ending | undefined> {
    let ending: Ending;
    try {
      run.stop.signal.throwIfAborted();
      if (this.initializer === undefined) return undefined;
      ending = await exchange(worker, this.#prepare(run, 'initializer', true, this.initializer), run);
    } catch (error) {
      ending = { failure: asFailure(error) };
    }
    if (ending.failure === undefined) return undefined;
    worker.kill();
    await worker.ended;
    if (ending.failure.kind !== 'exception') return ending;
    return {
      failure: new Failure(
        'exception',
        `The environment's initializer failed, so the program did not run.\n${ending.failure.message}`,
      ),
    };
  }

  #prepare({ spec }: RunState, name: string, keep: boolean, source = spec.program): Program {
    return prepareProgram(source, { name, keep, bindings: spec.bindings }, this.backend);
  }
}
