import { sleep, writeAll, writeToOutputs } from '../descriptors.js';
import type { Pyodide } from './boot.js';
import type { Wire } from './wire.js';

// Any number that Emscripten's own devices do not have.
const MAJOR_NUMBER = 200;

const view = (heap: Int8Array, at: number, length: number): Buffer =>
  Buffer.from(heap.buffer, heap.byteOffset + at, length);

/** Gives Python this process's descriptors as device files, which cost less than calls into JavaScript. */
export function connectDevices(pyodide: Pyodide, wire: Wire): void {
  const { FS } = pyodide;
  const writers: Record<string, (bytes: Buffer) => void> = {
    frames: (bytes) => wire.write(bytes),
    outputs(bytes) {
      wire.endOutput();
      writeToOutputs(bytes);
    },
    sleep: (bytes) => sleep(Number(bytes)),
  };
  for (const [minor, [name, write]] of Object.entries(writers).entries()) {
    const device = FS.makedev(MAJOR_NUMBER, minor);
    FS.registerDevice(device, {
      read: (_: unknown, heap: Int8Array, at: number, length: number) => wire.read(view(heap, at, length)),
      write(_: unknown, heap: Int8Array, at: number, length: number) {
        write(view(heap, at, length));
        return length;
      },
    } as never);
    FS.mkdev(`/dev/polyptc-${name}`, 0o666, device);
  }
  const write = (bytes: Uint8Array): number => {
    wire.beforeOutput();
    writeAll(1, bytes);
    return bytes.length;
  };
  pyodide.setStdin({ read: () => 0 });
  pyodide.setStdout({ write });
  pyodide.setStderr({ write });
}
