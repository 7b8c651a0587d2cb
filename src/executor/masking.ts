import { mapText } from '../core/json/map-text.js';
import type { Caller } from './calls/call.js';
import type { RunSummary } from './results.js';

/** What the model, a listener or a log is about to be shown, with the credentials of the caller's sources hidden. */
export function masked<T>(shown: T, { registries }: Caller): T {
  let rest: unknown = shown;
  for (const registry of registries) {
    if (registry.hasMasks) rest = mapText(rest, (text) => registry.mask(text));
  }
  return rest as T;
}

/** A run's value and files are the program's data, and stay as they are. */
export function maskedRun(summary: RunSummary, caller: Caller): RunSummary {
  const { failure, output, logs, notes } = summary;
  return { ...summary, ...masked({ ...(failure && { failure }), output, logs, notes }, caller) };
}
