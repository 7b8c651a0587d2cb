import type { Run } from './run.js';

/** The nested runs that wait for an agent's lock, in any executor. */
const waiting = new Set<Run>();

/**
 * Waits until the run may use its agent's variables, and resolves to what ends its turn.
 * It resolves to nothing, at once, if the turn could never come, because its holder waits for this run.
 */
export async function takeTurn(run: Run): Promise<(() => void) | undefined> {
  const { agent, toolbox, ancestors } = run;
  if (run.caller.sideBySide && !toolbox.ctx.ptcRuntime.retainsState) return undefined;
  const own = ancestors.filter((outer) => outer.agent === agent);
  // A program tool has variables of its own, so it shares the turn of the program that calls it.
  if (own.length > 0) return own.some((outer) => outer.toolbox === toolbox) ? undefined : () => {};
  if (ancestors.length > 0) {
    if (waitsFor(agent.lockHolder, run)) return undefined;
    waiting.add(run);
  }
  await agent.lock.enter(run.signal).finally(() => waiting.delete(run));
  agent.lockHolder = run;
  return () => {
    agent.lockHolder = undefined;
    agent.lock.leave();
  };
}

/** No run that would close a cycle is ever added to `waiting`, so the recursion ends. */
function waitsFor(holder: Run | undefined, run: Run): boolean {
  if (holder === undefined) return false;
  if (run.ancestors.includes(holder)) return true;
  return [...waiting].some((other) => other.ancestors.includes(holder) && waitsFor(other.agent.lockHolder, run));
}
