import { lstat, opendir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf } from '../../core/errors.js';

type Limits = Record<'maxMemoryMb' | 'ownMemoryMb' | 'maxScratchMb', number>;

const MIB = 2 ** 20;
const ENTRY_BYTES = 4096;
const MAX_THREADS = 512;
const INTERVAL_MS = { running: 200, idle: 2000 };

/** Holds a worker to the limits that no resource limit of the kernel can. */
export class Watchdog {
  #timer: NodeJS.Timeout | undefined;
  #intervalMs = INTERVAL_MS.idle;
  #stopped = false;

  /** `onExcess` gets words that follow "it". */
  constructor(
    private readonly pid: number,
    private readonly folder: string,
    private readonly limits: Limits,
    private readonly onExcess: (excess: string) => void,
  ) {}

  watch(state: keyof typeof INTERVAL_MS): void {
    this.#intervalMs = INTERVAL_MS[state];
    this.#checkLater();
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  #checkLater(): void {
    clearTimeout(this.#timer);
    if (this.#stopped) return;
    const check = async (): Promise<void> => {
      const excess = await findExcess(this.pid, this.folder, this.limits);
      if (excess) this.onExcess(excess);
      else this.#checkLater();
    };
    this.#timer = setTimeout(check, this.#intervalMs).unref();
  }
}

/** Which limit a worker has passed. */
async function findExcess(pid: number, folder: string, limits: Limits): Promise<string | undefined> {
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
