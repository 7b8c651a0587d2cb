import { existsSync, realpathSync } from 'node:fs';
import { allowsReuse, type PyodideOptions, TIME_ZONES, type Wheel } from '../../core/protocol/pyodide.js';
import type { Launcher, LaunchPlan } from '../launch/types.js';
import { workerScript } from '../launch/worker-files.js';
import type { Settings } from '../options.js';
import { PYTHON_WARM_UP } from './cpython.js';
import { runInNode } from './node-command.js';
import { findSnapshot, type Snapshot } from './pyodide-snapshot.js';
import type { Backend } from './types.js';

// Python's recursion through C runs on V8's stack, and overflowing that is fatal. The thread has 8 MB.
const STACK_FLAGS = process.platform === 'win32' ? [] : ['--stack-size=7000'];
const WASM_PAGE_BYTES = 2 ** 16;
const MOST_WASM_PAGES = 2 ** 16;

/** What every worker starts from. */
interface Prepared extends Snapshot {
  wheels: readonly Wheel[];
}

export async function preparePyodide({ preload, packages, packageSource }: Settings, root: string): Promise<Prepared> {
  const wheels =
    packages.length === 0
      ? []
      : await (await import('../packages/wheels.js')).findWheels(packages, packageSource, root);
  // A snapshot holds no files, so it cannot hold a module that comes from a wheel.
  const fromWheels = wheels.flatMap(({ name, imports }) => [name.replaceAll('-', '_'), ...imports]);
  const builtIn = preload.filter((name) => !fromWheels.includes(name.replace(/\..*/, '')));
  return { ...(await findSnapshot(builtIn, root)), wheels };
}

export function pyodideBackend(
  launcher: Launcher,
  root: string,
  { version, image, wheels, ...snapshot }: Prepared,
): Backend {
  const zones = systemZones();

  function complete(plan: LaunchPlan): LaunchPlan {
    const mounts = { ...zones, ...plan.links, ...Object.fromEntries(plan.read.map((path) => [path, path])) };
    const options: PyodideOptions = {
      image,
      snapshot,
      wheels,
      mounts: plan.confined ? mounts : { ...mounts, '/': '/' },
    };
    const read = [
      image.pyodide,
      image.worker,
      snapshot.path,
      ...wheels.map((wheel) => wheel.file_name),
      ...Object.values(zones),
    ];
    return runInNode(plan, workerScript(root, 'pyodide'), {
      flags: [...STACK_FLAGS, ...memoryFlags(plan)],
      args: ['serve', JSON.stringify(options)],
      read,
    });
  }

  return {
    name: 'pyodide',
    version,
    launcher,
    idleEnvironments: 16,
    ownMemoryMb: 192,
    warmUpProgram: PYTHON_WARM_UP,
    complete,
    canReuse: () => allowsReuse(wheels),
  };
}

/** Only on Linux does the host watch a worker's memory, and Python's is outside the JavaScript heap. */
function memoryFlags({ dataBytes }: LaunchPlan): string[] {
  const pages = Math.min(dataBytes / WASM_PAGE_BYTES, MOST_WASM_PAGES);
  return process.platform === 'linux' ? [] : [`--wasm-max-mem-pages=${pages}`];
}

/** The mount for the system's time zones. Without one, a worker uses the copy that it carries. */
function systemZones(): Record<string, string> {
  const folder = process.env.TZDIR || TIME_ZONES;
  return process.platform !== 'win32' && existsSync(`${folder}/UTC`) ? { [TIME_ZONES]: realpathSync(folder) } : {};
}
