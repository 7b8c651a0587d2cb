// A process of its own. Its standard input closes when the host dies, even of SIGKILL.
import { createInterface } from 'node:readline';
import { removeTree } from '../runtime/workers/folders.js';
import { signalGroup } from './process-group.js';
import type { Remains } from './reaper.js';

const listed = new Set<string>();
for await (const line of createInterface(process.stdin)) {
  if (line.startsWith('+')) listed.add(line.slice(1));
  else listed.delete(line.slice(1));
}
const all: Remains[] = [...listed].map((text) => JSON.parse(text));
for (const remains of all) if ('group' in remains) signalGroup(remains.group, 'SIGKILL');
await Promise.allSettled(all.map((remains) => 'folder' in remains && removeTree(remains.folder)));
