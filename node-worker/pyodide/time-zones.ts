import { brotliDecompressSync } from 'node:zlib';
import type { Pyodide } from './boot.js';

/** The build defines it, from `scripts/time-zones.js`. */
declare const PACKED_TIME_ZONES: string;

const ZIP = '/lib/tzdata.zip';

/** Windows and small containers have no time zone files, and `zoneinfo` then looks for the `tzdata` package. */
export function supplyTimeZones(pyodide: Pyodide): void {
  pyodide.FS.writeFile(ZIP, brotliDecompressSync(Buffer.from(PACKED_TIME_ZONES, 'base64')));
  // Last, so that a `tzdata` among the runtime's packages is found first.
  pyodide.runPython(`__import__("sys").path.append("${ZIP}")`);
}
