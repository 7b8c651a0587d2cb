import { findPython } from '../launch/find-python.js';
import { forkLauncher } from '../launch/fork-server.js';
import type { Settings } from '../options.js';
import { cpythonBackend } from './cpython.js';
import type { Backend } from './types.js';

export async function chooseBackend(settings: Settings, root: string): Promise<Backend> {
  const python = await findPython(settings.pythonBin);
  return cpythonBackend(await forkLauncher({ python, root, preload: settings.preload }));
}
