import { findPython, NoPythonError } from '../launch/find-python.js';
import { forkLauncher } from '../launch/fork-server.js';
import type { Launcher } from '../launch/types.js';
import { DEFAULT_PYTHON, type Settings } from '../options.js';
import { cpythonBackend } from './cpython.js';
import type { Backend } from './types.js';

const warned = new Set<string>();

export async function chooseBackend(settings: Settings, root: string): Promise<Backend> {
  const { language, backend, pythonBin, preload } = settings;
  if (backend === 'cpython') {
    return cpythonBackend(await forkLauncher({ python: await findPython(pythonBin), root, preload }));
  }
  if (language === 'typescript') {
    const [launcher, { nodeBackend }] = await Promise.all([launcherForNode(pythonBin, root), import('./node.js')]);
    return nodeBackend(launcher);
  }
  const cpython = backend === 'auto' ? await launcherForAuto(settings, root) : undefined;
  if (cpython) return cpythonBackend(cpython);
  const { pyodideBackend } = await import('./pyodide.js');
  const { findSnapshot } = await import('./pyodide-snapshot.js');
  const snapshot = await findSnapshot(preload, root);
  return pyodideBackend(await launcherForNode(pythonBin, root), snapshot);
}

/** Whoever names a CPython counts on its packages, which Pyodide lacks. */
async function launcherForAuto({ pythonBin, preload, sandboxMode }: Settings, root: string) {
  if (pythonBin === DEFAULT_PYTHON) return kernelLauncher(pythonBin, root, preload);
  const python = await findOrWarn(pythonBin);
  if (python === undefined) return undefined;
  const launcher = await forkLauncher({ python, root, preload });
  if ('enforcement' in launcher.sandbox || sandboxMode === 'danger-full-access') return launcher;
  await launcher.dispose();
  throw new Error(
    `pythonBin ${JSON.stringify(pythonBin)} cannot be confined here: ${launcher.sandbox.missing}. To run without its packages, pass backend: 'pyodide'.`,
  );
}

async function launcherForNode(pythonBin: string, root: string): Promise<Launcher> {
  return (await kernelLauncher(pythonBin, root, [])) ?? (await import('../launch/portable.js')).portableLauncher(root);
}

/** Undefined where there is no CPython to set up the kernel's sandbox, or the kernel has none. */
async function kernelLauncher(pythonBin: string, root: string, preload: readonly string[]) {
  if (process.platform !== 'linux') return undefined;
  const python = await findOrWarn(pythonBin);
  if (python === undefined) return undefined;
  const launcher = await forkLauncher({ python, root, preload });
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
