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

const matching = pattern && every.filter(({ name }) => new RegExp(pattern).test(name));

/** One backend for each language. */
export const languages = [hasCPython ? cpython : pyodides[0], nodes[0]];
/** Those that POLYPTC_TEST_BACKENDS matches. By default the others are left to conformance and their own tests. */
export const backends = matching || languages;
/** What the conformance suite runs on. */
export const conforming = matching || [...new Set([...languages, pyodides.at(-1), nodes.at(-1)])];
/** Each Python once, and at least one. */
export const pythons = [...new Set([languages[0], ...backends.filter((each) => each === pyodides[0])])];

/** A runtime that is disposed of after the current test. */
export async function ownRuntime(backend, options = {}) {
  const runtime = await createRuntime({ ...backend.options, ...options });
  onTestFinished(() => runtime.dispose());
  return { runtime, run: runOn(runtime) };
}

/** A runtime for all the tests of a file or a describe block. */
export async function sharedRuntime(backend, options) {
  const runtime = await (backend.options.backend === 'pyodide' && !options ? commonPyodide(backend) : forFile());
  return { runtime, run: runOn(runtime) };

  async function forFile() {
    const starting = createRuntime({ ...backend.options, ...options });
    afterAll(async () => (await starting).dispose());
    return starting;
  }
}

const common = new Map();

/** Pyodide is slow to start, so this one serves every file, and takes all runs for one agent's, which share processes. */
async function commonPyodide(backend) {
  if (!common.has(backend)) common.set(backend, createRuntime(backend.options));
  const runtime = await common.get(backend);
  return { ...runtime, run: (spec, observer) => runtime.run(spec, { ...observer, agent: backend }) };
}
