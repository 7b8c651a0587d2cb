import { readdir, readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import * as z from 'zod';
import { ignore } from '../../core/async.js';
import { messageOf } from '../../core/errors.js';
import { patientFetch, rootCause } from '../../core/http/fetch.js';
import { digestOf } from '../../core/protocol/pyodide.js';
import { cacheFolder, writeWhole } from './cache.js';
import { pyodideFile } from './pyodide-files.js';

const LOCK_FILE = 'pyodide-lock.json';
const INDEX_TIMEOUT_MS = 15_000;
const DOWNLOAD_TIMEOUT_MS = 600_000;

const entry = z.object({
  name: z.string(),
  version: z.string().default('0'),
  file_name: z.string(),
  sha256: z
    .string()
    .regex(/^([\da-f]{64})?$/)
    .nullish(),
  depends: z.array(z.string()).default([]),
  imports: z.array(z.string()).default([]),
  install_dir: z.enum(['site', 'dynlib', 'stdlib']).default('site'),
  package_type: z.string().default('package'),
});
const lock = z.object({ packages: z.record(z.string(), entry) });

/** A package as Pyodide's lock file describes it. */
export type LockEntry = z.output<typeof entry>;

/** Where wheels come from. */
export interface Source {
  /** For messages. */
  label: string;
  /** Those of the source's own lock file, or else of Pyodide's. */
  entries: LockEntry[];
  hasOwnLock: boolean;
  /** The wheels that it lists, if it lists any. */
  files: string[];
  /** Whether a file's name stands for the same bytes for ever, so that the cache may answer for it. */
  isRemote: boolean;
  read(file: string): Promise<Uint8Array>;
}

export async function openSource(given: string | undefined): Promise<Source> {
  const location = given ?? `https://cdn.jsdelivr.net/pyodide/v${pyodideFile('package.json').version}/full/`;
  const source = /^https?:/i.test(location) ? fromUrl(location) : fromFolder(location);
  const index = given === undefined ? { files: [] } : await source.index();
  try {
    const json = index.lock === undefined ? pyodideFile(LOCK_FILE) : JSON.parse(index.lock.replace(/^\uFEFF/, ''));
    return {
      ...source,
      files: index.files,
      entries: Object.values(lock.parse(json).packages),
      hasOwnLock: index.lock !== undefined,
    };
  } catch (error) {
    const why = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new TypeError(`The ${LOCK_FILE} in ${source.label} cannot be read: ${why}`);
  }
}

type Index = { lock?: string; files: string[] };
type Location = Pick<Source, 'label' | 'isRemote' | 'read'> & { index(): Promise<Index> };

function fromFolder(given: string): Location {
  const folder = resolve(given.startsWith('file:') ? fileURLToPath(given) : given);
  return {
    label: folder,
    isRemote: false,
    read: (file) => readFile(resolve(folder, file)),
    async index() {
      const files = await readdir(folder).catch((error) => {
        throw new TypeError(`packageSource is a folder of wheels or a URL, and cannot be read: ${messageOf(error)}`);
      });
      return { files, lock: files.includes(LOCK_FILE) ? await readFile(join(folder, LOCK_FILE), 'utf8') : undefined };
    },
  };
}

function fromUrl(given: string): Location {
  const { origin, pathname, username, password } = new URL(given);
  if (username || password)
    throw new TypeError('packageSource cannot hold a password. Download the wheels to a folder.');
  const base = `${origin}${pathname.replace(/\/?$/, '/')}`;
  const get = (file: string, ms: number): Promise<Response> =>
    patientFetch(new URL(file, base), { signal: AbortSignal.timeout(ms) });

  async function textOf(file: string): Promise<string | undefined> {
    const response = await get(file, INDEX_TIMEOUT_MS);
    const text = await response.text();
    if (response.status >= 500) throw new Error(`HTTP ${response.status}`);
    return response.ok ? text : undefined;
  }

  return {
    label: base,
    isRemote: true,
    async read(file) {
      const response = await get(file, DOWNLOAD_TIMEOUT_MS);
      if (!response.ok) throw new Error(`HTTP ${response.status}`);
      return new Uint8Array(await response.arrayBuffer());
    },
    async index() {
      const path = join(cacheFolder(), 'wheels', `${digestOf(Buffer.from(base))}.json`);
      try {
        const [lock, listing = ''] = await Promise.all([textOf(LOCK_FILE), textOf('')]);
        const files = Array.from(listing.matchAll(/href="(?:\.\/)?([\w.+!%-]+\.whl)[#"]/g), ([, file]) =>
          decodeURIComponent(file as string),
        );
        await writeWhole(path, JSON.stringify({ lock, files })).catch(ignore);
        return { lock, files };
      } catch (error) {
        const earlier = await readFile(path, 'utf8').then(JSON.parse).catch(ignore);
        if (earlier) return earlier;
        throw new Error(
          `packageSource ${base} cannot be reached (${rootCause(error)}). Check the network, or set it to a folder of wheels.`,
        );
      }
    },
  };
}
