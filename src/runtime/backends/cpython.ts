import type { Launcher } from '../launch/types.js';
import { PYTHON } from './python.js';
import type { Backend } from './types.js';

export function cpythonBackend(launcher: Launcher & { version: string }): Backend {
  return {
    name: 'cpython',
    version: launcher.version,
    launcher,
    idleEnvironments: 256,
    complete: (plan) => plan,
    ...PYTHON,
  };
}
