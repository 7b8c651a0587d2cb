import { type Context, createContext, Script } from 'node:vm';
import { canTimeScript } from './headroom.js';

let sandbox: { context: Context; script: Script } | undefined;

/**
 * Runs `work`, and stops it after about `limitMs` of processor time. Only `vm` can interrupt a regular
 * expression or a parser. Gives the time that it took, or Infinity if it was stopped. `work` may be started again.
 */
export function runAtMost(limitMs: number, work: () => void): number {
  if (!canTimeScript()) throw new Error('A time limit could not be set: the process is out of descriptors or threads.');
  sandbox ??= { context: createContext(), script: new Script('work()') };
  const { context, script } = sandbox;
  let tookMs = Infinity;
  context.work = (): void => {
    const started = performance.now();
    work();
    tookMs = performance.now() - started;
  };
  try {
    for (let timeout = Math.ceil(limitMs); ; timeout *= 2) {
      const before = process.cpuUsage();
      let wasStopped = false;
      try {
        script.runInContext(context, { timeout });
      } catch (error) {
        // The other way to fail is to overflow the engine's stack.
        if ((error as { code?: string }).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') return Infinity;
        wasStopped = tookMs === Infinity;
      }
      const { user, system } = process.cpuUsage(before);
      const usedMs = (user + system) / 1000;
      if (!wasStopped) return Math.min(tookMs, usedMs);
      // On a busy machine the timeout can pass with little work done, which says nothing of the text.
      if (usedMs >= limitMs / 2) return Infinity;
    }
  } finally {
    context.work = undefined;
  }
}

/** What `work` gives or throws, or undefined if it had to be stopped. */
export function within<Result>(limitMs: number, work: () => Result): Result | undefined {
  let outcome: (() => Result) | undefined;
  runAtMost(limitMs, () => {
    try {
      const result = work();
      outcome = () => result;
    } catch (error) {
      outcome = () => {
        throw error;
      };
    }
  });
  return outcome?.();
}
