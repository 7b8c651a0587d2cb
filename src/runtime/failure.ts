import { messageOf } from '../core/errors.js';
import type { FailureKind, RunFailure } from '../core/runtime.js';

/** A reason for a run to stop. It is thrown inside the runtime, and leaves it as a result. */
export class Failure implements RunFailure {
  constructor(
    readonly kind: FailureKind,
    readonly message: string,
  ) {}
}

/** Whatever else goes wrong around a worker means that the run has none. */
export function asFailure(thrown: unknown): Failure {
  return thrown instanceof Failure
    ? thrown
    : new Failure('worker-exit', `The worker could not start: ${messageOf(thrown)}`);
}

export function protocolFailure(fault: string): Failure {
  return new Failure('protocol', `The worker broke the protocol: ${fault}.`);
}

/** For a worker that passed a limit. `excess` is words that follow "it". */
export function excessFailure(excess: string): Failure {
  return new Failure('worker-exit', `The worker was ended: it ${excess}.`);
}

export function overMemory({ maxMemoryMb }: { maxMemoryMb: number }): string {
  return `used more than its ${maxMemoryMb} MB of memory`;
}
