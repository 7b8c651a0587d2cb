// What Linux says of a worker's process. Elsewhere, and once the process is gone, nothing is known.
import { readdirSync, writeFileSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { getPriority, setPriority } from 'node:os';

const MS_PER_TICK = 10;
const LOW_PRIORITY = 10;

export interface Usage {
  threads: number;
  memoryBytes: number;
  processorMs: number;
}

export async function readUsage(pid: number): Promise<Usage | undefined> {
  const [status, stat] = await Promise.all([read(`/proc/${pid}/status`), readStat(`/proc/${pid}`)]);
  if (!status || !stat) return undefined;
  const field = (name: string): number => Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(status)?.[1] ?? 0);
  const memoryBytes = (field('RssAnon') + field('RssShmem')) * 1024;
  return { threads: field('Threads'), memoryBytes, processorMs: stat.processorMs };
}

/** Its processor time, if every one of its threads is asleep. */
export async function timeIfAsleep(pid: number): Promise<number | undefined> {
  const threads = await readdir(`/proc/${pid}/task`).catch(() => []);
  const stats = await Promise.all(threads.map((thread) => readStat(`/proc/${pid}/task/${thread}`)));
  if (stats.length === 0 || stats.some((stat) => stat?.state !== 'S')) return undefined;
  return stats.reduce((total, stat) => total + (stat?.processorMs ?? 0), 0);
}

/** Whether the process gives way to others. Without privileges, its threads cannot be raised again. */
export function setYielding(pid: number, yields: boolean): void {
  const step = yields ? LOW_PRIORITY : 0;
  try {
    // A desktop's kernel shares the processor among sessions first, and each worker leads its own.
    writeFileSync(`/proc/${pid}/autogroup`, String(step));
  } catch {}
  try {
    const priority = Math.min(getPriority() + step, 19);
    for (const thread of readdirSync(`/proc/${pid}/task`)) setPriority(Number(thread), priority);
  } catch {}
}

/** Only a privileged host can raise a worker's priority again once it has yielded. */
export function hasLostPriority(pid: number): boolean {
  try {
    return getPriority(pid) > getPriority();
  } catch {
    return false;
  }
}

async function readStat(folder: string): Promise<{ state?: string; processorMs: number } | undefined> {
  const text = await read(`${folder}/stat`);
  // A process chooses its own name, which ends at the last bracket.
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ');
  return text ? { state: fields[0], processorMs: (Number(fields[11]) + Number(fields[12])) * MS_PER_TICK } : undefined;
}

function read(path: string): Promise<string> {
  return readFile(path, 'latin1').catch(() => '');
}
