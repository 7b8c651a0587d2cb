// A process of its own. Its standard input closes when the host dies, even of SIGKILL.
import { removeTree } from '../remove-tree.js';
import { signalGroup } from './group.js';
import { onLines } from './lines.js';
import type { Remains } from './reaper.js';

const listed = new Set<string>();
onLines(process.stdin, (line) => {
  if (line.startsWith('+')) listed.add(line.slice(1));
  else listed.delete(line.slice(1));
});
process.stdin.once('end', async () => {
  const all: Remains[] = [...listed].map((text) => JSON.parse(text));
  await Promise.all(all.map((remains) => 'group' in remains && signalGroup(remains.group, 'SIGKILL')));
  await Promise.allSettled(all.map((remains) => 'folder' in remains && removeTree(remains.folder)));
});
