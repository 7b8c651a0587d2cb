// The process that runs Pyodide: `serve OPTIONS` as a worker, or `snapshot IMAGE` to standard output.
import { readFileSync } from 'node:fs';
import { messageOf } from '../../src/core/errors.js';
import {
  allowsReuse,
  digestOf,
  type PyodideImage,
  type PyodideOptions,
  TIME_ZONES,
} from '../../src/core/protocol/pyodide.js';
import { writeAll } from '../descriptors.js';
import { workingFolder } from '../working-folder.js';
import { boot, restore } from './boot.js';
import { connectDevices } from './devices.js';
import { throughCApi } from './guard.js';
import { mountFolders, pythonPath } from './mounts.js';
import { loadWheels } from './packages.js';
import { saveState } from './reset.js';
import { supplyTimeZones } from './time-zones.js';
import { Wire } from './wire.js';

async function writeSnapshot(image: PyodideImage): Promise<void> {
  writeAll(1, (await boot({ image })).makeMemorySnapshot());
}

async function serve({ image, snapshot, mounts, wheels }: PyodideOptions): Promise<void> {
  const memory = readSnapshot(snapshot);
  const wire = new Wire();
  const start = { image, wheels, beforeUnsafeCall: () => wire.spend() };
  const pyodide = await (memory ? restore(start, memory) : boot(start));
  await loadWheels(pyodide, wheels);
  if (!(TIME_ZONES in mounts)) supplyTimeZones(pyodide);
  connectDevices(pyodide, wire);
  mountFolders(pyodide, mounts);
  const home = pythonPath(process.env.HOME ?? '');
  const startup = JSON.stringify({ cwd: pythonPath(workingFolder), env: { ...process.env, HOME: home, TMPDIR: home } });
  // It reads its frames with blocking calls, and returns only after a run that lets the process serve again.
  const servePython = throughCApi(pyodide, pyodide.pyimport('polyptc_worker.wasm.start').set_up(startup));
  const reset = allowsReuse(wheels) ? saveState(pyodide, memory) : undefined;
  let maxLeftBytes: number;
  do {
    wire.expectReady();
    maxLeftBytes = servePython();
  } while (wire.isClean && reset?.(maxLeftBytes));
  process.exit(0);
}

function readSnapshot({ path, digest }: PyodideOptions['snapshot']): Uint8Array | undefined {
  try {
    const memory = readFileSync(path);
    return digestOf(memory) === digest ? memory : undefined;
  } catch {
    return undefined;
  }
}

const [task, options = ''] = process.argv.slice(2);
(task === 'serve' ? serve : writeSnapshot)(JSON.parse(options)).catch((error) => {
  // `os._exit` arrives as an exception with a status.
  const cause =
    messageOf(error)
      .match(/^\w*Error: .*/gm)
      ?.at(-1) ?? messageOf(error);
  if (typeof error?.status !== 'number') writeAll(2, Buffer.from(`${cause}\n`));
  process.exit(error?.status ?? 1);
});
