import Module from 'node:module';
import os from 'node:os';
import v8 from 'node:v8';
import { denial } from './denial.js';

/** Takes away what reaches another process, or gets around this one's sandbox. */
export function withholdProcesses(): void {
  const withheld: [object, string[]][] = [
    [process, ['_debugProcess', '_linkedBinding', 'execve']],
    [os, ['getPriority', 'setPriority']],
    [v8, ['setFlagsFromString', 'setHeapSnapshotNearHeapLimit']],
    // These write their files past the guards on `fs`.
    [v8, ['writeHeapSnapshot']],
    [process.report, ['writeReport']],
    // Module hooks run on a thread of their own, where nothing is withheld.
    [Module, ['register']],
  ];
  for (const [holder, names] of withheld) {
    for (const name of names) {
      Reflect.set(holder, name, () => {
        throw denial(name);
      });
    }
  }
  const [own, kill] = [process.pid, Reflect.get(process, '_kill')];
  Reflect.set(process, '_kill', (pid: unknown, signal: unknown) => {
    if (pid !== own) throw denial('kill');
    return kill(own, signal);
  });
}
