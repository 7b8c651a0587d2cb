import type { Pyodide } from './boot.js';

/** The parts of Emscripten's module that hold state. */
interface Internals {
  HEAPU8: Uint8Array;
  FS: {
    streams: ({ flags: number } | null)[];
    close(stream: unknown): void;
    /** Every file that has been looked up. New ones go at the heads of its chains. */
    nameTable: unknown[];
    nextInode: number;
    lookupPath(path: string): { node: { contents: Record<string, { atime: number }> } };
  };
  /** Reads the table of JavaScript objects that Python holds, and throws past its end. */
  __hiwire_get(index: number): unknown;
}

/**
 * Saves the interpreter's state, in `storage` if that is large enough. Returns what puts it all back after a run that
 * made only harmless calls, and says whether that could be done.
 */
export function saveState(pyodide: Pyodide, storage?: Uint8Array): (maxGrowthBytes: number) => boolean {
  const module: Internals = Reflect.get(pyodide, '_module');
  const {
    FS,
    HEAPU8: { length },
  } = module;
  const memory = storage && storage.length >= length ? storage.subarray(0, length) : new Uint8Array(length);
  memory.set(module.HEAPU8);
  const {
    nextInode,
    nameTable: [...names],
    streams: [...streams],
  } = FS;
  const objects = heldObjects(module);
  const flags = streams.map((stream) => stream?.flags);
  // Reading a device notes the time on it.
  const devices = Object.values(FS.lookupPath('/dev').node.contents).map((node) => ({ node, atime: node.atime }));

  return (maxGrowthBytes) => {
    const [heap, objectsNow] = [module.HEAPU8, heldObjects(module)];
    const isRestorable =
      heap.length - length <= maxGrowthBytes &&
      objects.every((object, index) => object === objectsNow[index]) &&
      streams.every((stream, index) => !stream || (stream === FS.streams[index] && stream.flags === flags[index]));
    if (!isRestorable) return false;
    for (const stream of FS.streams) if (stream && !streams.includes(stream)) FS.close(stream);
    Object.assign(FS, { nextInode, nameTable: [...names] });
    for (const { node, atime } of devices) node.atime = atime;
    heap.set(memory);
    heap.fill(0, length);
    return true;
  };
}

function heldObjects(module: Internals): unknown[] {
  const objects = [];
  try {
    for (;;) objects.push(module.__hiwire_get(objects.length));
  } catch {
    return objects;
  }
}
