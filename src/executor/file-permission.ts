// A file is a way out of a run, so it passes the rules that a call does, as a call of `attach`. The program has
// ended by then: `attach` does not wait, and a failed program's files are handed over too.
import { onAbort } from '../core/async.js';
import type { Tool } from '../tools/define.js';
import { CallGroup } from './calls/group.js';
import type { Hooks } from './hooks.js';
import type { Run } from './run.js';

export const ATTACH: Tool = {
  name: 'attach',
  description: '',
  parameters: true,
  hasEffects: false,
  execute: () => null,
};

/** Whoever stopped a run is waiting for it to end, so nobody is asked about its files. */
const NOBODY: Hooks = { approve: () => ({ approved: false, reason: 'the run was stopped' }) };

export function fileCallId({ callId }: Run, index: number): string {
  return `${callId}:file:${index + 1}`;
}

/** Puts each file to scope, policy, approval and guards. Resolves to why it may not be handed over, or to nothing. */
export async function seekFilePermissions(run: Run, names: readonly string[]): Promise<(string | undefined)[]> {
  if (names.length === 0) return [];
  const { caller, signal } = run;
  const group = new CallGroup({
    caller: signal.aborted ? { ...caller, hooks: [NOBODY, ...caller.hooks] } : caller,
    run,
    outer: run.call,
    isForFiles: true,
    maxParallel: 1,
    admits: () => isInScope(run),
    usage: () => '',
  });
  run.group = group;
  const stopListening = signal.aborted ? undefined : onAbort(signal, () => group.abort());
  const answers = names.map(
    (name, index) =>
      new Promise<string | undefined>((resolve) => {
        group.submit(ATTACH, fileCallId(run, index), { name }, ({ error }) => resolve(error?.message));
      }),
  );
  return Promise.all(answers).finally(stopListening);
}

/** A program tool's files reach the same user, so the scope of whatever called it counts too. */
function isInScope({ toolbox, caller, call }: Run): boolean {
  const { run: outer, owner } = call.group;
  return toolbox.admits(ATTACH, caller.agentId) && (outer ? isInScope(outer) : owner.admits(ATTACH));
}
