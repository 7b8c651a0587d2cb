import type { ForkLauncher } from '../launch/fork-launcher.js';
import type { Backend } from './types.js';

export const PYTHON_WARM_UP = 'for _ in ():\n    pass\nprint(await __warm_up__.echo(a=[1, 1.5, "x"]))\nreturn 1';

export function cpythonBackend(launcher: ForkLauncher): Backend {
  return {
    name: 'cpython',
    version: launcher.version,
    launcher,
    idleEnvironments: 256,
    ownMemoryMb: 0,
    warmUpProgram: PYTHON_WARM_UP,
    complete: (plan) => plan,
  };
}
