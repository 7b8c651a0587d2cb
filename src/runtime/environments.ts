import { Gate } from '../core/gate.js';
import type { Lock, RunNode } from './admission/run-node.js';
import type { Worker } from './connection/worker.js';
import { Failure } from './failure.js';

const OWNER_IS_WAITING = new Failure(
  'worker-exit',
  'The program never started: its retained variables are in use by a run that is waiting for this one. Give a run inside another run its own stateOwner, or none.',
);

/** One owner's retained state. Its runs take turns. */
export class Environment implements Lock {
  holder: RunNode | undefined;
  worker: Worker | undefined;
  /** The confinement of its worker. */
  key = '';
  /** How many programs its latest worker has run. Tracebacks number them. */
  programs = 0;
  /** Why the owner's variables went between its runs, until it is told. */
  loss: string | undefined;
  /** Resolves when its last worker's process and files are gone. */
  cleaned: Promise<void> | undefined;
  readonly #turn = new Gate(1);

  /** Rejects with a Failure. Whoever gets the turn must `endTurn`. */
  async takeTurn(node: RunNode, signal: AbortSignal): Promise<void> {
    if (node.wouldDeadlockOn(this)) throw OWNER_IS_WAITING;
    node.awaited = this;
    try {
      await this.#turn.enter(signal);
      this.holder = node;
    } finally {
      node.awaited = undefined;
    }
  }

  endTurn(): void {
    this.holder = undefined;
    this.#turn.leave();
  }
}

/** Keeps each owner's environment for as long as the owner lives, and a bounded number of idle workers. */
export class Environments {
  readonly #byOwner = new WeakMap<object, Environment>();
  /** Oldest first. */
  readonly #idle = new Set<Environment>();

  constructor(private readonly maxIdle: number) {}

  of(owner: object): Environment {
    const environment = this.#byOwner.get(owner) ?? new Environment();
    this.#byOwner.set(owner, environment);
    return environment;
  }

  /** The environment's worker if it can serve `key`. If there was one that cannot, `loss` says why. */
  async wake(environment: Environment, key: string): Promise<Worker | undefined> {
    this.#idle.delete(environment);
    const { worker } = environment;
    if (worker?.alive && environment.key === key) return worker;
    if (worker)
      environment.loss ??= worker.alive ? 'the sandbox policy or working directory changed' : 'its process ended';
    await this.clear(environment);
    return undefined;
  }

  /** Records the loss of a worker that died while idle. */
  noticeExit(environment: Environment): void {
    if (this.#idle.has(environment) && !environment.worker?.alive) this.#drop(environment, 'its process ended');
  }

  rest(environment: Environment): void {
    this.#idle.add(environment);
    if (this.#idle.size > this.maxIdle) void this.evict();
  }

  /** Drops the idle environment that was used least recently, if there is one. Resolves when it is gone. */
  evict(): Promise<void> | undefined {
    const [oldest] = this.#idle;
    if (oldest) this.#drop(oldest, 'the environment was dropped while idle, to make room for others');
    return oldest?.cleaned;
  }

  /** Resolves when the process and its files are gone. */
  clear(environment: Environment): Promise<void> | undefined {
    const { worker } = environment;
    this.#idle.delete(environment);
    environment.worker = undefined;
    worker?.kill();
    if (worker) environment.cleaned = worker.cleaned;
    return worker?.cleaned;
  }

  #drop(environment: Environment, loss: string): void {
    environment.loss = loss;
    void this.clear(environment);
  }
}
