import { type Context, createContext, Script } from 'node:vm';
import { codeOf } from '../errors.js';
import { canTimeScript } from './headroom.js';

let sandbox: { context: Context; script: Script } | undefined;

/** What `work` gives, or undefined if the time passed first. Only `vm` can interrupt a regular expression or a parser. */
export function stopAfter<Result>(ms: number, work: () => Result): Result | undefined {
  sandbox ??= { context: createContext(), script: new Script('work()') };
  const { context, script } = sandbox;
  context.work = work;
  try {
    return script.runInContext(context, { timeout: Math.ceil(ms) });
  } catch (error) {
    if (codeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  } finally {
    context.work = undefined;
  }
}

/**
 * Runs `work`, and stops it after about `limitMs` of processor time. Gives the time that it took, or Infinity if it
 * was stopped. `work` may be started again.
 */
export function runAtMost(limitMs: number, work: () => void): number {
  if (!canTimeScript()) throw new Error('A time limit could not be set: the process is out of descriptors or threads.');
  let tookMs = Infinity;
  function timedWork(): void {
    const started = performance.now();
    work();
    tookMs = performance.now() - started;
  }
  for (let timeoutMs = Math.ceil(limitMs); ; timeoutMs *= 2) {
    const before = process.cpuUsage();
    try {
      stopAfter(timeoutMs, timedWork);
    } catch {
      // The other way to fail is to overflow the engine's stack.
      return Infinity;
    }
    const { user, system } = process.cpuUsage(before);
    const usedMs = (user + system) / 1000;
    if (tookMs !== Infinity) return Math.min(tookMs, usedMs);
    // On a busy machine the timeout can pass with little work done, which says nothing of the text.
    if (usedMs >= limitMs / 2) return Infinity;
  }
}

/** What `work` gives or throws, or undefined if it had to be stopped. */
export function resultWithin<Result>(limitMs: number, work: () => Result): Result | undefined {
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
