// Pyodide's packages are fetched and checked here, on the host, because a worker has no network.
import { readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { unzipSync } from 'fflate';
import { ignore } from '../../core/async.js';
import { messageOf } from '../../core/errors.js';
import { rootCause } from '../../core/http/fetch.js';
import { digestOf, isPurePython, type Wheel } from '../../core/protocol/pyodide.js';
import { cacheFolder, saveInCache } from './cache.js';
import { pyodideFile } from './pyodide-files.js';
import { type LockEntry, openSource, type Source } from './source.js';

/** A wheel that no lock file describes says for itself what it depends on. */
type Found = LockEntry & { hasNoLockEntry?: boolean };

const normalize = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');
const isWheelOf = (name: string) => (file: string) =>
  file.endsWith('.whl') && normalize(file.split('-')[0] ?? '') === normalize(name);

/** The packages and all that they depend on, as checked files. With no cache to write, they go in `root`. */
export async function findWheels(
  names: readonly string[],
  location: string | undefined,
  root: string,
): Promise<Wheel[]> {
  const source = await openSource(location);
  const started = new Set<string>();
  const wheels: Wheel[] = [];

  async function add(name: string, neededBy?: string): Promise<void> {
    const found = find(name, source) ?? refuseMissing(name, neededBy, source);
    const key = normalize(found.name);
    if (started.has(key)) return;
    started.add(key);
    const { path, bytes } = await fetchWheel(found, source, root);
    const wanted = found.hasNoLockEntry ? requirementsOf(bytes, found.file_name, source) : found.depends;
    const { hasNoLockEntry: _, ...entry } = found;
    // Pyodide waits for a package's dependencies, which Python lets form a cycle. Only shared libraries must come first.
    const depends = found.hasNoLockEntry ? [] : wanted.map(normalize);
    wheels.push({ ...entry, name: key, file_name: path, sha256: digestOf(bytes), depends });
    await Promise.all(wanted.map((each) => add(each, found.name)));
  }

  await Promise.all(names.map((name) => add(name)));
  return wheels;
}

function find(name: string, { entries, files }: Source): Found | undefined {
  const named = entries.filter((entry) => normalize(entry.name) === normalize(name));
  const locked = named.find((entry) => files.includes(entry.file_name));
  const file = files
    .filter(isWheelOf(name))
    .filter(runsOnPyodide)
    .sort(new Intl.Collator('en', { numeric: true }).compare)
    .at(-1);
  if (locked || file === undefined) return locked ?? named[0] ?? entries.find(({ imports }) => imports.includes(name));
  const version = file.split('-')[1] ?? '0';
  return {
    name,
    version,
    file_name: file,
    depends: [],
    imports: [],
    install_dir: 'site',
    package_type: 'package',
    hasNoLockEntry: true,
  };
}

function runsOnPyodide(file: string): boolean {
  return isPurePython(file) || file.endsWith(`_${pyodideFile('pyodide-lock.json').info.abi_version}_wasm32.whl`);
}

function refuseMissing(name: string, neededBy: string | undefined, { label, files }: Source): never {
  const other = files.find(isWheelOf(name));
  const why = other ? `${other} was not built for this Pyodide` : `it is neither in the lock file nor in ${label}`;
  throw new TypeError(
    `Pyodide cannot load the package ${name}${neededBy ? `, which ${neededBy} needs` : ''}: ${why}.` +
      ` If it is pure Python, run \`pip download ${name} --dest DIR\`, and set packageSource to DIR. Otherwise use the cpython backend.`,
  );
}

async function fetchWheel(
  { file_name: file, sha256 }: Found,
  source: Source,
  root: string,
): Promise<{ path: string; bytes: Uint8Array }> {
  const nameFor = (key: string): string => join('wheels', key, basename(file));
  const key = sha256 || (source.isRemote ? digestOf(Buffer.from(source.label + file)) : undefined);
  const path = key && join(cacheFolder(), nameFor(key));
  const cached = path && (await readFile(path).catch(ignore));
  if (cached && (!sha256 || digestOf(cached) === sha256)) return { path, bytes: cached };

  const bytes = await source.read(file).catch((error) => {
    throw new Error(
      `Cannot get ${file} from ${source.label} (${rootCause(error)}). Set packageSource to a folder or a URL that has it.`,
    );
  });
  const digest = digestOf(bytes);
  if (sha256 && digest !== sha256) {
    // Pyodide repacks some wheels under the names that they have on PyPI.
    const fromPyPI = source.hasOwnLock
      ? ''
      : ` To use wheels from PyPI, put {"packages": {}} in a pyodide-lock.json beside them.`;
    throw new Error(
      `${file} from ${source.label} has the SHA-256 digest ${digest}, and the lock file says ${sha256}. Replace the file.${fromPyPI}`,
    );
  }
  if (bytes[0] !== 0x50 || bytes[1] !== 0x4b)
    throw new Error(`${file} from ${source.label} is not a wheel. Replace the file.`);
  return { path: await saveInCache(nameFor(key ?? digest), bytes, root), bytes };
}

/** Those of an extra are left out. One that holds only on some platforms is taken if the source lists it. */
function requirementsOf(wheel: Uint8Array, file: string, { files, label }: Source): string[] {
  let metadata: Uint8Array | undefined;
  try {
    [metadata] = Object.values(unzipSync(wheel, { filter: ({ name }) => /^[^/]+\.dist-info\/METADATA$/.test(name) }));
  } catch (error) {
    throw new Error(`${file} from ${label} is not a wheel (${messageOf(error)}). Replace the file.`);
  }
  const [headers = ''] = new TextDecoder().decode(metadata).split(/\r?\n\r?\n/, 1);
  return Array.from(headers.matchAll(/^Requires-Dist: *([\w.-]+)[^;\n]*(;.*)?/gim)).flatMap(([, name = '', marker]) =>
    marker === undefined || (!/\bextra\b/.test(marker) && files.filter(isWheelOf(name)).some(runsOnPyodide))
      ? name
      : [],
  );
}
