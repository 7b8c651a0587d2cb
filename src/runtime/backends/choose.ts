import { findPython, NoPythonError } from '../launch/find-python.js';
import { forkLauncher } from '../launch/fork-launcher.js';
import type { Launcher } from '../launch/types.js';
import { DEFAULT_PYTHON, type Settings } from '../options.js';
import { cpythonBackend } from './cpython.js';
import type { Backend } from './types.js';

const warned = new Set<string>();

export async function chooseBackend(settings: Settings, root: string): Promise<Backend> {
  const { language, backend, pythonBin, preload, packages, packageSource } = settings;
  if (backend === 'cpython') {
    return cpythonBackend(await forkLauncher({ python: await findPython(pythonBin), root, preload, packages }));
  }
  if (language === 'typescript') {
    const [launcher, { nodeBackend }] = await Promise.all([launcherForNode(pythonBin, root), import('./node.js')]);
    return nodeBackend(launcher, root);
  }
  const cpython = backend === 'auto' ? await launcherForAuto(settings, root) : undefined;
  if (cpython) return cpythonBackend(cpython);
  const { pyodideBackend } = await import('./pyodide.js');
  const { findSnapshot } = await import('./pyodide-snapshot.js');
  const wheels =
    packages.length === 0
      ? []
      : await (await import('../packages/wheels.js')).findWheels(packages, packageSource, root);
  // A snapshot holds no files, so it cannot hold a module that comes from a wheel.
  const fromWheels = wheels.flatMap(({ name, imports }) => [name.replaceAll('-', '_'), ...imports]);
  const snapshot = await findSnapshot(
    preload.filter((name) => !fromWheels.includes(name.replace(/\..*/, ''))),
    root,
  );
  return pyodideBackend(await launcherForNode(pythonBin, root), root, snapshot, wheels);
}

/** Whoever names a CPython counts on its packages, which Pyodide lacks. */
async function launcherForAuto({ pythonBin, preload, packages, sandboxMode }: Settings, root: string) {
  if (pythonBin === DEFAULT_PYTHON) return kernelLauncher(pythonBin, root, { preload, packages });
  const python = await findOrWarn(pythonBin);
  if (python === undefined) return undefined;
  const launcher = await forkLauncher({ python, root, preload, packages });
  if ('enforcement' in launcher.sandbox || sandboxMode === 'danger-full-access') return launcher;
  await launcher.dispose();
  throw new Error(
    `pythonBin ${JSON.stringify(pythonBin)} cannot be confined here: ${launcher.sandbox.missing}. To run without its packages, pass backend: 'pyodide'.`,
  );
}

async function launcherForNode(pythonBin: string, root: string): Promise<Launcher> {
  return (
    (await kernelLauncher(pythonBin, root, { preload: [], packages: [] })) ??
    (await import('../launch/portable.js')).portableLauncher(root)
  );
}

/** Undefined where there is no CPython to set up the kernel's sandbox, or the kernel has none. */
async function kernelLauncher(
  pythonBin: string,
  root: string,
  { preload, packages }: Pick<Settings, 'preload' | 'packages'>,
) {
  if (process.platform !== 'linux') return undefined;
  const python = await findOrWarn(pythonBin);
  if (python === undefined) return undefined;
  const launcher = await forkLauncher({ python, root, preload, packages });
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
