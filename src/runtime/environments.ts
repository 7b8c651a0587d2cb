import { Gate } from '../core/gate.js';
import type { Worker } from './connection/worker.js';

/** One owner's retained state. Its runs take turns. */
export class Environment {
  readonly turn = new Gate(1);
  worker: Worker | undefined;
  key = '';
  /** How many programs its worker has run. Tracebacks number them. */
  programs = 0;
  /** Why the owner's variables went between its runs, until it is told. */
  loss: string | undefined;
}

/** Keeps each owner's environment, and a bounded number of idle workers for them. */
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

  rest(environment: Environment): void {
    this.#idle.add(environment);
    for (const oldest of this.#idle) {
      if (this.#idle.size <= this.maxIdle) return;
      this.#idle.delete(oldest);
      oldest.loss = 'the environment was dropped while idle, to make room for others';
      oldest.worker?.kill();
    }
  }

  /** Resolves when the process and its files are gone. */
  async clear(environment: Environment): Promise<void> {
    const { worker } = environment;
    this.#idle.delete(environment);
    environment.worker = undefined;
    worker?.kill();
    await worker?.cleaned;
  }
}
