// The process that runs Pyodide: `serve ORDER` as a worker, or `snapshot IMAGE` to standard output.
import { readFileSync } from 'node:fs';
import { messageOf } from '../../src/core/errors.js';
import { digestOf, type PyodideImage, type PyodideOrder } from '../../src/core/protocol/pyodide.js';
import { writeAll } from '../descriptors.js';
import { boot, restore } from './boot.js';
import { connectDevices } from './devices.js';
import { mountFolders } from './mounts.js';

async function writeSnapshot(image: PyodideImage): Promise<void> {
  writeAll(1, (await boot(image)).makeMemorySnapshot());
}

async function serve({ image, snapshot, mounts }: PyodideOrder): Promise<void> {
  const memory = readSnapshot(snapshot);
  const pyodide = await (memory ? restore(image, memory) : boot(image));
  connectDevices(pyodide);
  mountFolders(pyodide, mounts);
  const place = JSON.stringify({ cwd: process.cwd(), env: process.env });
  // It never returns: the worker reads its frames with blocking calls.
  pyodide.pyimport('polyptc_worker.wasm.start').serve(place);
}

function readSnapshot({ path, digest }: PyodideOrder['snapshot']): Uint8Array | undefined {
  try {
    const memory = readFileSync(path);
    return digestOf(memory) === digest ? memory : undefined;
  } catch {
    return undefined;
  }
}

const [task, order = ''] = process.argv.slice(2);
(task === 'serve' ? serve : writeSnapshot)(JSON.parse(order)).catch((error) => {
  // `os._exit` arrives as an exception with a status.
  const cause =
    messageOf(error)
      .match(/^\w*Error: .*/gm)
      ?.at(-1) ?? messageOf(error);
  if (typeof error?.status !== 'number') writeAll(2, Buffer.from(`${cause}\n`));
  process.exit(error?.status ?? 1);
});
