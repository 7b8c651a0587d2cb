// The IANA time zone database, which is in the public domain, for Pyodide on a system that has no copy of it.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync, constants } from 'node:zlib';
import { zipSync } from 'fflate';

const FOLDER = '/usr/share/zoneinfo';

/** This system's zones as Python's `tzdata` package: a zip file, compressed as a whole, in base64. */
export function packTimeZones() {
  // Every zone's name starts with a capital, and nothing else there does.
  const names = (existsSync(FOLDER) ? readdirSync(FOLDER, { recursive: true }) : [])
    .filter((name) => /^[A-Z]/.test(name) && statSync(join(FOLDER, name)).isFile())
    .sort();
  const files = { 'tzdata/__init__.py': Buffer.alloc(0), 'tzdata/zones': Buffer.from(names.join('\n')) };
  for (const name of names) {
    files[`tzdata/zoneinfo/${name}`] = readFileSync(join(FOLDER, name));
    files[join('tzdata/zoneinfo', name, '../__init__.py')] = Buffer.alloc(0);
  }
  const zip = zipSync(files, { level: 0, mtime: '2000-01-01T00:00' });
  return brotliCompressSync(zip, { params: { [constants.BROTLI_PARAM_QUALITY]: 5 } }).toString('base64');
}
