import { afterAll, inject, onTestFinished } from 'vitest';
import { createRuntime } from '../../src/index.js';
import { runOn } from '../../src/testing/conformance/kit.js';

export const { pythonBin, hasCPython } = inject('python');

export const cpython = { name: 'cpython', options: { language: 'python', backend: 'cpython', pythonBin } };

const onNode = (backend, language, portable) => ({
  name: portable ? `${backend}, portable` : backend,
  portable,
  options: { language, backend, pythonBin: portable ? '/absent/python' : pythonBin },
});
const sandboxes = hasCPython ? [false, true] : [true];
export const pyodides = sandboxes.map((portable) => onNode('pyodide', 'python', portable));
export const nodes = sandboxes.map((portable) => onNode('node', 'typescript', portable));
const every = [...(hasCPython ? [cpython] : []), ...pyodides, ...nodes];
const pattern = process.env.POLYPTC_TEST_BACKENDS;

/**
 * Those that POLYPTC_TEST_BACKENDS matches. A Pyodide worker costs a hundred times what a CPython one does, so by default
 * it is left to the conformance suite and its own tests, unless it is the only Python here.
 */
export const backends = every.filter((backend) =>
  pattern === undefined ? !(hasCPython && pyodides.includes(backend)) : new RegExp(pattern).test(backend.name),
);
/** Each Python once, and at least one. */
export const pythons = hasCPython ? [cpython, ...backends.filter((each) => each === pyodides[0])] : pyodides;
/** What the conformance suite runs on. */
export const conforming = pattern === undefined ? [...new Set([...backends, pyodides.at(-1)])] : backends;
/** One backend for each language. */
export const languages = [pythons[0], nodes[0]];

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
