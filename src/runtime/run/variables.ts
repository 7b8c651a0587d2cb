import type { Environment } from '../environments.js';
import type { Ending } from './ending.js';
import type { Variables } from './result.js';
import type { Run } from './run.js';
import { DISPOSED, RELEASED } from './stop-reasons.js';

/** Tells a run, once, that its owner's variables went before it began. */
export function noteLoss(run: Run, { loss }: Environment): void {
  if (loss === undefined || run.knowsOfLoss) return;
  run.knowsOfLoss = true;
  run.capture.note(`Note: retained variables were cleared before this run: ${loss}.`);
}

/** What became of the owner's variables, now that the run has ended. It may never have had its turn. */
export function reportVariables(run: Run, { failure }: Ending, environment: Environment): Variables {
  if (failure === RELEASED || failure === DISPOSED) return 'cleared';
  noteLoss(run, environment);
  const didNotParse = !run.hasStarted && failure?.kind === 'exception';
  // Nobody may read the output of a run that was cancelled or never started, so the next is told again.
  if (didNotParse || (run.hasStarted && failure?.kind !== 'abort')) environment.loss = undefined;
  if (run.knowsOfLoss) return run.hasStarted && environment.worker?.alive ? 'restarted' : 'cleared';
  if (environment.worker) return environment.worker.alive ? 'kept' : 'cleared';
  return didNotParse || environment.programs === 0 ? 'kept' : 'cleared';
}
