import { lstat, opendir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf } from '../../core/errors.js';

type Limits = Record<'maxMemoryMb' | 'ownMemoryMb' | 'maxScratchMb', number>;

const MIB = 2 ** 20;
const ENTRY_BYTES = 4096;
const MAX_THREADS = 512;

/** Which limit a worker has passed, of those that no resource limit of the kernel holds. */
export async function findExcess(pid: number, folder: string, limits: Limits): Promise<string | undefined> {
  const { maxMemoryMb, ownMemoryMb, maxScratchMb } = limits;
  const status = await readFile(`/proc/${pid}/status`, 'latin1').catch(() => '');
  const field = (name: string): number => Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(status)?.[1] ?? 0);
  if (field('Threads') > MAX_THREADS) return `ran more than ${MAX_THREADS} threads`;
  if ((field('RssAnon') + field('RssShmem')) * 1024 > (maxMemoryMb + ownMemoryMb) * MIB)
    return `used more than its ${maxMemoryMb} MB of memory`;
  if ((await folderBytes(folder, maxScratchMb * MIB)) > maxScratchMb * MIB) {
    return `kept more than ${maxScratchMb} MB in its private folder`;
  }
  return undefined;
}

async function folderBytes(folder: string, enough: number): Promise<number> {
  let total = 0;
  try {
    for await (const entry of await opendir(folder)) {
      const path = join(folder, entry.name);
      total += ENTRY_BYTES;
      total += entry.isDirectory() ? await folderBytes(path, enough - total) : await fileBytes(path);
      if (total > enough) break;
    }
  } catch (error) {
    // A folder that cannot be measured could hide any amount.
    if (codeOf(error) === 'EACCES' || codeOf(error) === 'ENAMETOOLONG') return Infinity;
  }
  return total;
}

function fileBytes(path: string): Promise<number> {
  return lstat(path).then(
    ({ size }) => size,
    () => 0,
  );
}
