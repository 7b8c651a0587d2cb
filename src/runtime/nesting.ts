const signals = new WeakSet<AbortSignal>();

/** Marks the run that gets this signal as one that another run waits for. If it queued behind that run, neither would end. */
export function markNested(signal: AbortSignal): void {
  signals.add(signal);
}

export function isNested(signal: AbortSignal | undefined): boolean {
  return signal !== undefined && signals.has(signal);
}
