import type { Backend } from '../backends/types.js';
import type { Worker } from '../connection/worker.js';
import type { Settings } from '../options.js';
import type { ResolvedSpec } from '../resolve.js';
import { currentCaller } from './caller.js';
import { exchange } from './exchange.js';
import { Run } from './run.js';
import { prepareProgram } from './source.js';

const LIMIT_MS = 5000;
const OUTPUT_BYTES = 10_000;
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
  const run = new Run(SPEC, { ...settings, maxOutputBytes: OUTPUT_BYTES }, currentCaller());
  const facts = { name: 'warm-up', keep: true, bindings: SPEC.bindings };
  const program = prepareProgram(backend.warmUpProgram, facts, backend);
  run.start();
  await exchange(worker, program, run);
  run.clock.enter('ended');
}
