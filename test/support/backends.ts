import { afterAll, onTestFinished } from 'vitest';
import { createRuntime } from '../../src/index.js';
import { runOn } from '../../src/testing/conformance/kit.js';

export const pythonBin = process.env.POLYPTC_TEST_PYTHON ?? 'python3';

async function canConfineCPython() {
  const runtime = await createRuntime({ language: 'python', backend: 'cpython', pythonBin }).catch(() => undefined);
  const result = runtime && (await runOn(runtime)('return 1'));
  await runtime?.dispose();
  return result?.value === 1;
}

export const hasCPython = await canConfineCPython();
if (!hasCPython && process.env.POLYPTC_TEST_PYTHON && !process.env.POLYPTC_TEST_PYTHON.includes('absent')) {
  throw new Error(`${pythonBin} cannot be confined here`);
}

export const cpython = { name: 'cpython', options: { language: 'python', backend: 'cpython', pythonBin } };

export const backends = hasCPython ? [cpython] : [];
export const languages = backends;

/** A runtime that is disposed of after the current test. */
export async function ownRuntime(backend, options = {}) {
  const runtime = await createRuntime({ ...backend.options, ...options });
  onTestFinished(() => runtime.dispose());
  return { runtime, run: runOn(runtime) };
}

/** A runtime for all the tests of a file or a describe block. */
export async function sharedRuntime(backend, options = {}) {
  let runtime;
  afterAll(() => runtime?.dispose());
  runtime = await createRuntime({ ...backend.options, ...options });
  return { runtime, run: runOn(runtime) };
}
