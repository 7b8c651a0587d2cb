import { createRuntime } from '../../src/index.js';
import { findPython } from '../../src/runtime/launch/find-python.js';
import { runOn } from '../../src/testing/conformance/kit.js';

async function canConfine(pythonBin) {
  const runtime = await createRuntime({ language: 'python', backend: 'cpython', pythonBin }).catch(() => undefined);
  const result = runtime && (await runOn(runtime)('return 1'));
  await runtime?.dispose();
  return result?.value === 1;
}

/** Looks for a CPython once, for all test files. It gives the real interpreter, since a shim is slow to start. */
export default async function setup({ provide }) {
  const named = process.env.POLYPTC_TEST_PYTHON ?? 'python3';
  const pythonBin = await findPython(named).catch(() => named);
  const hasCPython = await canConfine(pythonBin);
  if (!hasCPython && named !== 'python3' && !named.includes('absent'))
    throw new Error(`${named} cannot be confined here`);
  provide('python', { pythonBin, hasCPython });
}
