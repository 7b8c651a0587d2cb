// What Linux says of a tree of processes. As a thread, this file watches the memory of its own.
import { readdirSync, readFileSync } from 'node:fs';
import { isMainThread, Worker, workerData } from 'node:worker_threads';

export function descendants(pid) {
  try {
    const lists = readdirSync(`/proc/${pid}/task`).map((task) =>
      readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8'),
    );
    return (lists.join(' ').match(/\d+/g) ?? []).flatMap((child) => [Number(child), ...descendants(child)]);
  } catch {
    return [];
  }
}

/** The sum of some fields in one of each process's files. */
export function kilobytes(pids, file, field) {
  let total = 0;
  for (const pid of pids) {
    try {
      for (const [, size] of readFileSync(`/proc/${pid}/${file}`, 'utf8').matchAll(
        new RegExp(`^${field}:\\s+(\\d+)`, 'gm'),
      ))
        total += Number(size);
    } catch {}
  }
  return total;
}

const used = () => kilobytes([process.pid, ...descendants(process.pid)], 'status', 'RssAnon');
const [WATCHING, PEAK] = [0, 1];
const shared = isMainThread ? new Int32Array(new SharedArrayBuffer(8)) : workerData;

if (isMainThread) new Worker(new URL(import.meta.url), { workerData: shared, execArgv: [] }).unref();
else {
  for (;;) {
    Atomics.wait(shared, WATCHING, 0);
    shared[PEAK] = Math.max(shared[PEAK], used());
  }
}

/** The most megabytes that this process and all beneath it add while `work` runs. */
export async function addedMemory(work) {
  const before = used();
  shared[PEAK] = before;
  Atomics.store(shared, WATCHING, 1);
  Atomics.notify(shared, WATCHING);
  await work();
  Atomics.store(shared, WATCHING, 0);
  return (Math.max(shared[PEAK], used()) - before) / 1024;
}
