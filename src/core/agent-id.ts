import { showValue } from './errors.js';

/** Names one conversation. Equal strings are one agent, and objects are told apart by identity. */
export type AgentId = string | object;

/** A value for each agent. That of an object goes when the object does. */
export class AgentMap<Value> {
  readonly #byName = new Map<string, Value>();
  readonly #byObject = new WeakMap<object, Value>();

  get(agent: AgentId): Value | undefined {
    return isName(agent) ? this.#byName.get(agent) : this.#byObject.get(agent);
  }

  set(agent: AgentId, value: Value): void {
    if (isName(agent)) this.#byName.set(agent, value);
    else this.#byObject.set(agent, value);
  }

  delete(agent: AgentId): void {
    if (isName(agent)) this.#byName.delete(agent);
    else this.#byObject.delete(agent);
  }
}

function isName(agent: AgentId): agent is string {
  if (typeof agent === 'string') return true;
  if (Object(agent) === agent) return false;
  throw new TypeError(
    `agent is ${showValue(agent)}. Pass a string, or an object, which is told from others by identity.`,
  );
}
