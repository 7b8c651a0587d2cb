import { ignore, keepAlive, onAbort } from '../core/async.js';
import { detached } from '../core/async-context.js';
import type { PtcRunResult, RunObserver } from '../core/runtime.js';
import { Admission } from './admission/admission.js';
import { RunNode } from './admission/run-node.js';
import type { Backend } from './backends/types.js';
import { type Confinement, confinementKey, enforcementFor, startWorker } from './connection/start.js';
import { type Environment, Environments } from './environments.js';
import { asFailure, type Failure } from './failure.js';
import type { Settings } from './options.js';
import { WorkerPool } from './pool.js';
import type { ResolvedSpec } from './resolve.js';
import { currentCaller } from './run/caller.js';
import type { Ending } from './run/ending.js';
import { toResult } from './run/result.js';
import { Run } from './run/run.js';
import { CANCELLED, DISPOSED, RELEASED } from './run/stop-reasons.js';
import { reportVariables } from './run/variables.js';
import { warmUp } from './run/warm-up.js';
import { Runner } from './runner.js';
import { LASTING_SPARES, Spares } from './spares.js';

const MOST_SPARES = 64;

/**
 * Takes runs from start to result, on any backend. A run waits for its owner's turn, then for
 * admission, and then the runner finds it a worker. All of it happens outside the caller's async
 * context, because workers and their timers outlive the run that started them.
 */
export class Supervisor {
  readonly runner: Runner;
  readonly #pool: WorkerPool;
  readonly #environments: Environments;
  readonly #admission: Admission;
  readonly #active = new Map<Run, Promise<unknown>>();

  constructor(
    private readonly backend: Backend,
    root: string,
    private readonly settings: Settings,
  ) {
    const maxIdle = settings.maxIdleEnvironments ?? backend.idleEnvironments;
    this.#pool = new WorkerPool(
      new Spares(Math.max(LASTING_SPARES, Math.min(maxIdle, MOST_SPARES))),
      (confinement) => startWorker(confinement, backend, root, settings),
      (worker) => warmUp(worker, backend, settings),
      () => this.#environments.evict(),
    );
    this.#environments = new Environments(maxIdle);
    this.#admission = new Admission(settings);
    this.runner = new Runner(backend, this.#pool, this.#environments);
  }

  /** Gets one worker ready for a confinement. If that fails, the first run there says why. */
  async warm(confinement: Confinement): Promise<void> {
    await this.#pool.stock(confinement, confinementKey(confinement))?.catch(ignore);
  }

  run(spec: ResolvedSpec, observer?: RunObserver): Promise<PtcRunResult> {
    const run = new Run(spec, this.settings, currentCaller(observer));
    return detached(() => {
      run.clock.enter('queued');
      const stopListening = onAbort(spec.signal, () => run.stop(CANCELLED));
      const result = this.#supervise(run).finally(() => {
        stopListening();
        this.#active.delete(run);
      });
      this.#active.set(run, result);
      return keepAlive(result);
    });
  }

  holdsState(owner: object): boolean {
    return this.#environments.of(owner).worker?.alive ?? false;
  }

  async release(owner: object): Promise<void> {
    const environment = this.#environments.of(owner);
    const stopped = this.#stopRuns(RELEASED, owner);
    // It queues behind the stopped runs, and ahead of any that start from now on.
    await environment.takeTurn(new RunNode([]), new AbortController().signal);
    try {
      environment.loss = undefined;
      await Promise.all([stopped, this.#environments.clear(environment) ?? environment.cleaned]);
    } finally {
      environment.endTurn();
    }
  }

  async dispose(): Promise<void> {
    await Promise.all([this.#stopRuns(DISPOSED), this.#pool.close()]);
  }

  #stopRuns(reason: Failure, owner?: object): Promise<unknown> {
    const runs = [...this.#active].filter(([{ spec }]) => owner === undefined || spec.stateOwner === owner);
    for (const [run] of runs) run.stop(reason);
    return Promise.all(runs.map(([, result]) => result));
  }

  async #supervise(run: Run): Promise<PtcRunResult> {
    const { spec } = run;
    const { node } = run.caller;
    const owner = this.settings.retainState ? spec.stateOwner : undefined;
    const environment = owner && this.#environments.of(owner);
    const ending = await this.#admitAndRun(run, environment).catch((error): Ending => ({ failure: asFailure(error) }));
    run.clock.enter('ended');
    run.endCalls();
    if (environment) this.#environments.noticeExit(environment);
    const variables = environment && reportVariables(run, ending, environment);
    this.#admission.leave(node);
    if (environment?.holder === node) environment.endTurn();
    return toResult(run, ending, { variables, enforcement: enforcementFor(spec, this.backend) });
  }

  async #admitAndRun(run: Run, environment: Environment | undefined): Promise<Ending> {
    const { node } = run.caller;
    if (environment) {
      this.#admission.refuseIfNestedAndFull(node);
      await environment.takeTurn(node, run.signal);
    }
    await this.#admission.enter(node, run.spec.stateOwner, run.signal);
    return environment ? this.runner.inEnvironment(run, environment) : this.runner.inNewWorker(run);
  }
}
