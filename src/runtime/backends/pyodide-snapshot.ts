import { createHash } from 'node:crypto';
import { readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { ignore } from '../../core/async.js';
import { digestOf, type PyodideImage } from '../../core/protocol/pyodide.js';
import { BASE_ENVIRONMENT, timeZone } from '../launch/environment.js';
import { pythonWorker, workerScript } from '../launch/worker-files.js';
import { cacheFolder, saveInCache } from '../packages/cache.js';
import { pyodideFile, pyodideFolder } from '../packages/pyodide-files.js';

/** Pyodide's memory with the worker imported. It loads about ten times as fast as Pyodide starts. */
export interface Snapshot {
  path: string;
  digest: string;
  image: PyodideImage;
  /** Of Python. */
  version: string;
}

const MOST_CACHED = 4;

/** Takes the snapshot from the user's cache, or makes it. With no cache to write, it goes in `root`. */
export async function findSnapshot(preload: readonly string[], root: string): Promise<Snapshot> {
  const image = { pyodide: pyodideFolder(), worker: pythonWorker(root), preload };
  const script = workerScript(root, 'pyodide');
  const version = pyodideFile('pyodide-lock.json').info.python;
  const cache = cacheFolder();
  const key = await keyOf(script, image);
  const found = await readCached(cache, key).catch(ignore);
  if (found) return { ...found, image, version };

  const bytes = await makeSnapshot(script, image);
  const digest = digestOf(bytes);
  const path = await saveInCache(`${key}-${digest}`, bytes, root);
  await dropOldest(cache).catch(ignore);
  return { path, digest, image, version };
}

/** A snapshot made under one Node crashes under another. */
async function keyOf(script: string, { worker, preload }: PyodideImage): Promise<string> {
  const names = (await readdir(worker, { recursive: true })).filter((name) => name.endsWith('.py')).sort();
  const files = [script, ...names.map((name) => join(worker, name))];
  const hash = createHash('sha256');
  hash.update(JSON.stringify([process.version, process.arch, pyodideFile('package.json').version, preload]));
  // Pyodide reads the zone's name and offset once, as it starts.
  hash.update(JSON.stringify([timeZone(), Intl.DateTimeFormat().resolvedOptions().timeZone]));
  for (const bytes of await Promise.all(files.map((file) => readFile(file)))) hash.update(bytes);
  return `pyodide-${hash.digest('hex').slice(0, 24)}`;
}

async function readCached(cache: string, key: string): Promise<{ path: string; digest: string } | undefined> {
  for (const name of (await readdir(cache)).filter((each) => each.startsWith(key))) {
    const path = join(cache, name);
    const digest = digestOf(await readFile(path));
    if (name === `${key}-${digest}`) return { path, digest };
    await rm(path);
  }
  return undefined;
}

async function makeSnapshot(script: string, image: PyodideImage): Promise<Uint8Array> {
  const made = await execa(process.execPath, [script, 'snapshot', JSON.stringify(image)], {
    env: { ...BASE_ENVIRONMENT, ...timeZone() },
    extendEnv: false,
    // With no console on Windows, since Node aborts in one whose title is empty.
    detached: process.platform === 'win32',
    stdin: 'ignore',
    encoding: 'buffer',
    stripFinalNewline: false,
    maxBuffer: 2 ** 30,
    reject: false,
  });
  if (!made.failed) return made.stdout;
  throw new Error(`Pyodide did not start. ${Buffer.from(made.stderr).toString().trim() || made.shortMessage}`);
}

async function dropOldest(cache: string): Promise<void> {
  const paths = (await readdir(cache)).filter((name) => name.startsWith('pyodide-')).map((name) => join(cache, name));
  const files = await Promise.all(paths.map(async (path) => ({ path, madeAt: (await stat(path)).mtimeMs })));
  for (const { path } of files.sort((a, b) => b.madeAt - a.madeAt).slice(MOST_CACHED)) await rm(path);
}
