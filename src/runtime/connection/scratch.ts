import { existsSync, readFileSync, statfsSync } from 'node:fs';
import { lstat, opendir, readdir, readFile, readlink, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf } from '../../core/errors.js';

const ENTRY_BYTES = 4096;
const HAS_WRITE_COUNTS = existsSync('/proc/self/io');

/** Measures what one worker keeps in its folder, with or without a name. */
export class Scratch {
  #usedBytes = 0;
  /** At the last measurement. */
  #meter = Number.NaN;

  constructor(
    private readonly pid: number,
    private readonly folder: string,
    private readonly maxBytes: number,
  ) {}

  /** A quick guess, since measuring would cost more than a short run does. */
  mayBeOver(): boolean {
    return !(Math.abs(readMeter(this.pid, this.folder) - this.#meter) < (this.maxBytes - this.#usedBytes) / 2);
  }

  async isOver(): Promise<boolean> {
    const meter = readMeter(this.pid, this.folder);
    // In this order, a file that is unlinked meanwhile is not counted twice.
    const unlinked = await unlinkedBytes(this.pid, this.folder);
    this.#usedBytes = unlinked + (await folderBytes(this.folder, this.maxBytes));
    this.#meter = meter;
    return this.#usedBytes > this.maxBytes;
  }
}

/**
 * A count that moves as the process writes: its own where Linux keeps one, and else the file
 * system's free space. What neither shows is found by the next regular measurement.
 */
function readMeter(pid: number, folder: string): number {
  try {
    if (HAS_WRITE_COUNTS) return Number(/^wchar: (\d+)/m.exec(readFileSync(`/proc/${pid}/io`, 'utf8'))?.[1]);
    const { bfree, bsize } = statfsSync(folder);
    return bfree * bsize;
  } catch {
    return Number.NaN;
  }
}

/** Files that the process has open or mapped, and that no folder lists. Only Linux says. */
async function unlinkedBytes(pid: number, folder: string): Promise<number> {
  const isUnlinked = (path: string): boolean => path.startsWith(`${folder}/`) && path.endsWith(' (deleted)');
  const sizes = new Map<number, number>();
  const maps = await readFile(`/proc/${pid}/maps`, 'utf8').catch(() => '');
  // The pattern takes most of a millisecond, and few workers map a file of their own.
  const mapped = maps.includes(folder) ? maps.matchAll(/^(\w+)-(\w+) \S+ (\w+) \S+ (\d+) +(.*\))$/gm) : [];
  for (const [, start, end, offset, inode, path] of mapped) {
    const reach = Number(`0x${end}`) - Number(`0x${start}`) + Number(`0x${offset}`);
    if (isUnlinked(path as string)) sizes.set(Number(inode), Math.max(reach, sizes.get(Number(inode)) ?? 0));
  }
  for (const descriptor of await readdir(`/proc/${pid}/fd`).catch(() => [])) {
    const link = `/proc/${pid}/fd/${descriptor}`;
    const file = isUnlinked(await readlink(link).catch(() => '')) && (await stat(link).catch(() => undefined));
    if (file) sizes.set(file.ino, file.size);
  }
  return [...sizes.values()].reduce((total, size) => total + ENTRY_BYTES + size, 0);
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
