import { ignore, untilAborted } from '../core/async.js';
import type { Backend } from './backends/types.js';
import { type Confinement, confinementKey } from './connection/start.js';
import type { Worker } from './connection/worker.js';
import type { Environment, Environments } from './environments.js';
import { asFailure, Failure } from './failure.js';
import type { WorkerPool } from './pool.js';
import { followReuse, Reuse } from './reuse.js';
import type { Ending } from './run/ending.js';
import { exchange } from './run/exchange.js';
import type { Run } from './run/run.js';
import { type Program, prepareProgram } from './run/source.js';
import { noteLoss } from './run/variables.js';
import { discard } from './spares.js';

// Starting spares competes with a run for the processor. It waits for the run's end, but only so long.
const RESTOCK_DELAY_MS = { noneLeft: 10, someLeft: 1000 };
// What earlier runs left in a process counts against a run's memory, so it may be only this share of the limit.
const LEFT_SHARE = 1 / 8;

/** Finds the worker for a run that has been admitted, and runs its program there. */
export class Runner {
  initializer: string | undefined;
  readonly #reuse: Reuse;

  constructor(
    private readonly backend: Backend,
    private readonly pool: WorkerPool,
    private readonly environments: Environments,
  ) {
    this.#reuse = new Reuse(backend);
  }

  async inEnvironment(run: Run, environment: Environment): Promise<Ending> {
    try {
      const worker = await this.environments.wake(environment, confinementKey(run.spec));
      noteLoss(run, environment);
      if (worker === undefined) return await withFilesChecked(await this.inNewWorker(run, environment), environment);
      run.signal.throwIfAborted();
      const program = this.#prepare(run, `program ${++environment.programs}`, true);
      run.start();
      const ending = await exchange(worker, program, run);
      if (!ending.unread) return await withFilesChecked(ending, environment);
      run.clock.enter('queued');
      return await this.inEnvironment(run, environment);
    } finally {
      if (environment.worker?.alive) this.environments.rest(environment);
      else await this.environments.clear(environment)?.catch(ignore);
    }
  }

  async inNewWorker(run: Run, environment?: Environment, retries = 3): Promise<Ending> {
    const program = this.#prepare(run, 'program', environment !== undefined);
    // Spares keep this after the run, so it must not be the spec, with its bindings and its signal.
    const { cwd, sandboxPolicy, links } = run.spec;
    const confinement: Confinement = { cwd, sandboxPolicy, links };
    const key = confinementKey(confinement);
    const reuseKey = this.initializer === undefined ? this.#reuse.keyFor(run, program, key) : undefined;
    const used = reuseKey === undefined ? undefined : await this.#takeUsed(reuseKey, run.signal);
    if (reuseKey !== undefined && used) {
      run.start();
      const ending = await this.#inReusable(run, used, program, key, reuseKey);
      if (!ending.unread) return ending;
      run.clock.enter('queued');
    }
    // A run that keeps its worker for its agent's next one is no sign that more spares are needed.
    if (reuseKey === undefined) this.pool.spares.noteRun(key);
    const restock = (): void => void this.pool.stock(confinement, key);
    const timer = setTimeout(restock, RESTOCK_DELAY_MS[this.pool.spares.of(key).length > 1 ? 'someLeft' : 'noneLeft']);
    try {
      const worker = await this.pool.take(confinement, key, run.signal, run.caller.node.outermost === undefined);
      if (environment) Object.assign(environment, { worker, key, programs: 1 });
      const ending =
        (await this.#initialize(run, worker)) ??
        (await (reuseKey === undefined
          ? exchange(worker, program, run)
          : this.#inReusable(run, worker, program, key, reuseKey)));
      // A spare can die just as it is taken. It read no program, so another one may run it.
      if (!ending.unread || retries === 0) return ending;
      run.clock.enter('queued');
      return await this.inNewWorker(run, environment, retries - 1);
    } finally {
      clearTimeout(timer);
      setImmediate(restock).unref();
    }
  }

  async #takeUsed(reuseKey: string, signal: AbortSignal): Promise<Worker | undefined> {
    const coming = this.pool.spares.take(reuseKey)?.worker;
    if (coming === undefined) return undefined;
    const worker = await untilAborted(coming, signal).catch(ignore);
    if (worker?.isFit() && !signal.aborted) return worker;
    discard(coming);
    return undefined;
  }

  /** Afterwards the worker waits among the spares, under a key that only its agent's runs have. */
  async #inReusable(run: Run, worker: Worker, program: Program, key: string, reuseKey: string): Promise<Ending> {
    const untilReady = followReuse(worker);
    const maxLeftBytes = run.settings.maxMemoryMb * 2 ** 20 * LEFT_SHARE;
    const ending = await exchange(worker, { ...program, reuse: { maxLeftBytes } }, run);
    const ready = untilReady().finally(() => {
      // The run has used a process up after all.
      if (!worker.alive) this.pool.spares.noteRun(key);
    });
    if (worker.alive) this.pool.spares.add({ key: reuseKey, worker: ready });
    return ending;
  }

  /** Resolves to an ending only if the worker cannot go on to the program. */
  async #initialize(run: Run, worker: Worker): Promise<Ending | undefined> {
    let ending: Ending;
    try {
      run.signal.throwIfAborted();
      run.start();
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

  #prepare({ spec }: Run, name: string, keep: boolean, source = spec.program): Program {
    return prepareProgram(source, { name, keep, bindings: spec.bindings }, this.backend);
  }
}

/** The run that leaves too much is the one that fails, however short it was. */
async function withFilesChecked(ending: Ending, { worker }: Environment): Promise<Ending> {
  const failure = await worker?.checkFiles();
  return failure ? { failure } : ending;
}
