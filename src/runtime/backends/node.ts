import type { Launcher } from '../launch/types.js';
import { workerScript } from '../launch/worker-files.js';
import { runInNode } from './node-command.js';
import type { Backend } from './types.js';

// From V8's own small start, reading a large result spends as long collecting garbage as parsing.
const YOUNG_HEAP = '--min-semi-space-size=4';

export function nodeBackend(launcher: Launcher, root: string): Backend {
  const compiler = workerScript(root, 'compiler');
  const backend: Backend = {
    name: 'node',
    version: process.versions.node,
    launcher,
    idleEnvironments: 64,
    ownMemoryMb: 16,
    warmUpProgram: 'for (const a of [[1, 1.5, "x"]]) console.log(await __warm_up__.echo({ a } as object));\nreturn 1',
    complete: (plan) =>
      runInNode(plan, workerScript(root, 'node'), { flags: [YOUNG_HEAP], args: [compiler], read: [compiler] }),
    async loadCompiler() {
      backend.compile ??= (await import('./typescript.js')).compileIfQuick;
    },
    canReuse(compiled, bindings, isRecorded) {
      const isOffered = (name: string): boolean =>
        bindings.some(({ global, errorClass }) => name === global || name === errorClass?.name);
      // Recorded random numbers come from Node's crypto, which a realm may not reach.
      if (isRecorded && /\brandom\b/.test(compiled?.code ?? '')) return false;
      return compiled?.plainWith?.every(isOffered) ?? false;
    },
  };
  return backend;
}
