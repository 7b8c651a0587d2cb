import { ignore } from '../../core/async.js';
import type { Backend } from '../backends/types.js';
import type { Worker } from '../connection/worker.js';
import type { Settings } from '../options.js';
import type { ResolvedSpec } from '../resolve.js';
import { Capture } from './capture.js';
import { exchange } from './exchange.js';
import { prepareProgram } from './source.js';

const LIMIT_MS = 5000;
const SPEC: ResolvedSpec = {
  program: '',
  bindings: [
    {
      global: '__warm_up__',
      functions: { echo: (value) => value },
      errorClass: { name: '__WarmUp__', memberNameProperty: 'member' },
    },
  ],
  timeoutMs: LIMIT_MS,
  sandboxPolicy: { mode: 'read-only', network: false },
};

/**
 * Runs a program of ours, which declares nothing, in a worker that is waiting anyway. A first run
 * pays for copied pages and cold code, and that costs more than most programs do.
 */
export async function warmUp(worker: Worker, backend: Backend, settings: Settings): Promise<void> {
  const stop = new AbortController();
  const limit = setTimeout(() => stop.abort(), LIMIT_MS).unref();
  const run = { spec: SPEC, settings, capture: new Capture(1000, ignore), stop };
  const facts = { name: 'warm-up', keep: true, bindings: SPEC.bindings };
  await exchange(worker, prepareProgram(backend.warmUpProgram, facts, backend), run);
  clearTimeout(limit);
}
