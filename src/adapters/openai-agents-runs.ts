// With a store, a program runs inside `needsApproval`, which the Agents SDK tells nothing of the run that asks.
import { AsyncLocalStorage } from 'node:async_hooks';
import { Runner } from '@openai/agents';

const runs = new AsyncLocalStorage<{ signal?: AbortSignal }>();
let isWrapped = false;

export function followRuns(): void {
  if (isWrapped) return;
  isWrapped = true;
  const { run } = Runner.prototype;
  Runner.prototype.run = function (this: Runner, ...given: Parameters<typeof run>) {
    const [, , options] = given;
    return runs.run({ signal: options?.signal }, () => run.apply(this, given));
  } as typeof run;
}

export function signalOfRun(): AbortSignal | undefined {
  return runs.getStore()?.signal;
}
