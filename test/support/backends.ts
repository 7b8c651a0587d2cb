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

/** For tests of the host that need many processes. Pyodide takes 0.4 s to start one, so it has to be asked for. */
export const quick = (some) => (matching ? some : some.filter((each) => !pyodides.includes(each)));

/** A runtime that is disposed of after the current test. */
export async function ownRuntime(backend, options = {}) {
  const runtime = await createRuntime({ ...backend.options, ...options });
  onTestFinished(() => runtime.dispose());
  return { runtime, run: runOn(runtime) };
}

/** Takes all runs for one agent's, so that they share processes where the backend allows it. */
export function asOneAgent(runtime) {
  return { ...runtime, run: (spec, observer) => runtime.run(spec, { ...observer, agent: runtime }) };
}

const commonPyodides = new Map();

/** A runtime for all the tests of a file or a describe block. With no options, one Pyodide serves every file. */
export async function sharedRuntime(backend, options) {
  const isPyodide = pyodides.includes(backend);
  const isCommon = isPyodide && options === undefined;
  const starting = (isCommon && commonPyodides.get(backend)) || createRuntime({ ...backend.options, ...options });
  if (isCommon) commonPyodides.set(backend, starting);
  else afterAll(async () => (await starting).dispose());
  const runtime = isPyodide ? asOneAgent(await starting) : await starting;
  return { runtime, run: runOn(runtime) };
}
