import { readSync } from 'node:fs';
import { FRAMES_IN, FRAMES_OUT, sleep, writeAll, writeToOutputs } from '../descriptors.js';
import type { Pyodide } from './boot.js';

const MAJOR = 200;

/** Gives Python this process's descriptors as device files, which cost less than calls into JavaScript. */
export function connectDevices(pyodide: Pyodide): void {
  const { FS } = pyodide;
  const writers: Record<string, (bytes: Uint8Array) => void> = {
    frames: (bytes) => writeAll(FRAMES_OUT, bytes),
    outputs: writeToOutputs,
    sleep: (bytes) => sleep(Number(Buffer.from(bytes))),
  };
  for (const [minor, [name, write]] of Object.entries(writers).entries()) {
    const device = FS.makedev(MAJOR, minor);
    FS.registerDevice(device, {
      read: (_: unknown, heap: Int8Array, at: number, length: number) => readSync(FRAMES_IN, heap, at, length, null),
      write(_: unknown, heap: Int8Array, at: number, length: number) {
        write(new Uint8Array(heap.buffer, heap.byteOffset + at, length));
        return length;
      },
    } as never);
    FS.mkdev(`/dev/polyptc-${name}`, 0o666, device);
  }
  const write = (bytes: Uint8Array): number => {
    writeAll(1, bytes);
    return bytes.length;
  };
  pyodide.setStdin({ read: () => 0 });
  pyodide.setStdout({ write });
  pyodide.setStderr({ write });
}
