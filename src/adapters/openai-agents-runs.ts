// With a store, a program runs inside `needsApproval`, which the Agents SDK tells nothing of the run that asks.
import { AsyncLocalStorage } from 'node:async_hooks';
import { type RunContext, Runner, RunState } from '@openai/agents';

/** `resumedAt` is how many replies a resumed run had from its model before. */
const runs = new AsyncLocalStorage<{ signal?: AbortSignal; resumedAt?: number }>();
let isWrapped = false;

export function followRuns(): void {
  if (isWrapped) return;
  isWrapped = true;
  const { run } = Runner.prototype;
  Runner.prototype.run = function (this: Runner, ...given: Parameters<typeof run>) {
    const [, input, options] = given;
    const resumedAt = input instanceof RunState ? input.usage.requests : undefined;
    return runs.run({ signal: options?.signal, resumedAt }, () => run.apply(this, given));
  } as typeof run;
}

export function signalOfRun(): AbortSignal | undefined {
  return runs.getStore()?.signal;
}

/** Whether the calls that are asked about come from a new reply, and not from a saved state. */
export function isNewReply(context: RunContext): boolean {
  const run = runs.getStore();
  return run !== undefined && context.usage.requests > (run.resumedAt ?? -1);
}
