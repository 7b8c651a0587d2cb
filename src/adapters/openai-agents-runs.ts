// With a store, a program runs inside `needsApproval`, which the Agents SDK tells nothing of the run that asks.
import { AsyncLocalStorage } from 'node:async_hooks';
import { Runner, RunState } from '@openai/agents';

interface AgentsRun {
  signal: AbortSignal | undefined;
  /** The ids of the calls that a resumed run began with, and has yet to answer. Any other call is new. */
  savedCalls: Set<string>;
}

const runs = new AsyncLocalStorage<AgentsRun>();
let isWrapped = false;

export function followRuns(): void {
  if (isWrapped) return;
  isWrapped = true;
  const { run } = Runner.prototype;
  Runner.prototype.run = function (this: Runner, ...given: Parameters<typeof run>) {
    const [, input, options] = given;
    const savedCalls = new Set<string>();
    // Its `history` leaves out the calls that have no result.
    for (const { rawItem: item } of input instanceof RunState ? input._generatedItems : []) {
      if (item?.type === 'function_call') savedCalls.add(item.callId);
      else if (item?.type === 'function_call_result') savedCalls.delete(item.callId);
    }
    return runs.run({ signal: options?.signal, savedCalls }, () => run.apply(this, given));
  } as typeof run;
}

export function currentRun(): AgentsRun | undefined {
  return runs.getStore();
}
