import type { Launcher } from '../launch/types.js';
import { workerScript } from '../launch/worker-files.js';
import { runInNode } from './node-command.js';
import type { Backend } from './types.js';
import { compileIfQuick } from './typescript.js';

export function nodeBackend(launcher: Launcher, root: string): Backend {
  const compiler = workerScript(root, 'compiler');
  return {
    name: 'node',
    version: process.versions.node,
    launcher,
    idleEnvironments: 64,
    ownMemoryMb: 16,
    warmUpProgram: 'for (const a of [[1, 1.5, "x"]]) console.log(await __warm_up__.echo({ a } as object));\nreturn 1',
    complete: (plan) => runInNode(plan, workerScript(root, 'node'), { args: [compiler], read: [compiler] }),
    compile: compileIfQuick,
  };
}
