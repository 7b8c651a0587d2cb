// Backends for Node and the portable launcher are imported only when chosen, so that CPython does not wait for them.
import { DEFAULT_PYTHON, findPython, NoPythonError } from '../launch/find-python.js';
import { type ForkLauncher, forkLauncher } from '../launch/fork-launcher.js';
import type { ForkSettings } from '../launch/fork-server.js';
import type { Launcher } from '../launch/types.js';
import type { Settings } from '../options.js';
import { cpythonBackend } from './cpython.js';
import type { Backend } from './types.js';

type Parent = Omit<ForkSettings, 'python'>;

const warned = new Set<string>();

export async function chooseBackend(settings: Settings, root: string): Promise<Backend> {
  const { language, backend, pythonBin, preload, packages } = settings;
  if (language === 'typescript') {
    const [launcher, { nodeBackend }] = await Promise.all([launcherForNode(pythonBin, root), import('./node.js')]);
    return nodeBackend(launcher, root);
  }
  const parent = { root, runsPython: true, preload, packages };
  if (backend === 'cpython')
    return cpythonBackend(await forkLauncher({ ...parent, python: await findPython(pythonBin) }));
  const cpython = backend === 'auto' ? await launcherForAuto(settings, parent) : undefined;
  if (cpython) return cpythonBackend(cpython);

  const { preparePyodide, pyodideBackend } = await import('./pyodide.js');
  // First, so that a failure here leaves no launcher running.
  const prepared = await preparePyodide(settings, root);
  return pyodideBackend(await launcherForNode(pythonBin, root), root, prepared);
}

/** Whoever names a CPython counts on its packages, which Pyodide lacks. */
async function launcherForAuto(
  { pythonBin, sandboxMode }: Settings,
  parent: Parent,
): Promise<ForkLauncher | undefined> {
  if (pythonBin === DEFAULT_PYTHON) return kernelLauncher(pythonBin, parent);
  const python = await findOrWarn(pythonBin);
  if (python === undefined) return undefined;
  const launcher = await forkLauncher({ ...parent, python });
  if ('enforcement' in launcher.sandbox || sandboxMode === 'danger-full-access') return launcher;
  await launcher.dispose();
  throw new Error(
    `pythonBin ${JSON.stringify(pythonBin)} cannot be confined here: ${launcher.sandbox.missing}. To run without its packages, pass backend: 'pyodide'.`,
  );
}

async function launcherForNode(pythonBin: string, root: string): Promise<Launcher> {
  return (
    (await kernelLauncher(pythonBin, { root, runsPython: false, preload: [], packages: [] })) ??
    (await import('../launch/portable.js')).portableLauncher(root)
  );
}

/** Undefined where there is no CPython to set up the kernel's sandbox, or the kernel has none. */
async function kernelLauncher(pythonBin: string, parent: Parent): Promise<ForkLauncher | undefined> {
  if (process.platform !== 'linux') return undefined;
  const python = await findOrWarn(pythonBin);
  if (python === undefined) return undefined;
  const launcher = await forkLauncher({ ...parent, python });
  if ('enforcement' in launcher.sandbox) return launcher;
  await launcher.dispose();
  return undefined;
}

function findOrWarn(pythonBin: string): Promise<string | undefined> {
  return findPython(pythonBin).catch((error) => {
    if (!(error instanceof NoPythonError)) throw error;
    if (pythonBin === DEFAULT_PYTHON || warned.has(pythonBin)) return undefined;
    warned.add(pythonBin);
    process.emitWarning(`${error.message} Until then, confinement is partial, and Python runs on Pyodide.`);
    return undefined;
  });
}
