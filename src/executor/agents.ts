import { type AgentId, AgentMap } from '../core/agent-id.js';
import { ignore } from '../core/async.js';
import { detached } from '../core/async-context.js';
import { Agent } from './agent.js';

/** An executor's agents. Only so many idle ones keep their pinned prompt and their variables. */
export class Agents {
  readonly #byId = new AgentMap<Agent>();
  /** Least recently used first. */
  readonly #recent = new Set<Agent>();
  /** The agent of the calls that name none. */
  readonly #unnamed = {};

  constructor(private readonly maxIdle: number) {}

  of(id: AgentId | undefined): Agent {
    const key = id ?? this.#unnamed;
    const agent = this.#byId.get(key) ?? new Agent(typeof key === 'string' ? key : undefined);
    this.#byId.set(key, agent);
    this.#recent.delete(agent);
    this.#makeRoom();
    this.#recent.add(agent);
    return agent;
  }

  async dispose(id: AgentId | undefined): Promise<void> {
    const agent = this.of(id);
    await agent.dispose();
    // A batch that came meanwhile has this record, and the next one must find it too.
    if (agent.isBusy) return;
    this.#byId.delete(id ?? this.#unnamed);
    this.#recent.delete(agent);
  }

  async disposeAll(): Promise<void> {
    await Promise.all(
      [...this.#recent].flatMap((agent) => (agent.isBusy || agent.hasVariables ? agent.dispose() : [])),
    );
  }

  #makeRoom(): void {
    let excess = this.#recent.size + 1 - this.maxIdle;
    for (const agent of this.#recent) {
      if (excess-- <= 0) return;
      if (!agent.isBusy) this.#evict(agent);
    }
  }

  /** The record of an object goes with the object. One with a mode of its own stays, or its sandbox could widen. */
  #evict(agent: Agent): void {
    this.#recent.delete(agent);
    if (agent.hasVariables) detached(() => agent.forgetVariables({ kind: 'cancelled' }).catch(ignore));
    if (agent.name === undefined) return;
    agent.pinned = undefined;
    if (agent.mode === undefined) this.#byId.delete(agent.name);
  }
}
