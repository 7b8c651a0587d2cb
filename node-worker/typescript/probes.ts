import process from 'node:process';
import timers from 'node:timers';
import { Kind, packFrame } from '../../src/core/protocol/frames.js';
import { liveRun, type Run } from './run.js';

// Taken before a program, or this worker on its behalf, can replace them.
const [{ setImmediate }, { getActiveResourcesInfo }] = [timers, process];

/** Returns what to give each probe's number to. It is answered once the program has nothing left to run. */
export function probeAnswerer(send: (frame: Buffer) => void): (id: number) => void {
  const probes: { id: number; run: Run }[] = [];

  // Microtasks have all run before an immediate does. Only one check is queued, or two would wait for each other.
  function check(): void {
    const open = probes.filter(({ run }) => run.live);
    if (open.length > 0 && getActiveResourcesInfo().includes('Immediate')) return void setImmediate(check);
    probes.length = 0;
    for (const { id } of open) send(packFrame(Kind.idle, id));
  }

  return (id) => {
    const run = liveRun();
    if (run && probes.push({ id, run }) === 1) setImmediate(check);
  };
}
