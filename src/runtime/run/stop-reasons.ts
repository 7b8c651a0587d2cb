import { Failure } from '../failure.js';

/** The run's own caller cancelled it. Only then may a retained program unwind. */
export const CANCELLED = new Failure('abort', 'The run was cancelled.');
export const RELEASED = new Failure('abort', 'The run was ended by the release of its environment.');
export const DISPOSED = new Failure('abort', 'The runtime was disposed.');
