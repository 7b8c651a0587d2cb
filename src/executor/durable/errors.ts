/** The store has no such batch for this agent: it never had, or the batch was deleted. */
export class UnknownBatchError extends Error {
  override readonly name = 'UnknownBatchError';
}

/** The request does not fit the batch that has its id, so sending it again will not help. */
export class BatchConflictError extends Error {
  override readonly name = 'BatchConflictError';
}
