import type { Compiled } from '../../core/protocol/compiled.js';
import type { BindingNamespace } from '../../core/runtime.js';
import type { Launcher, LaunchPlan } from '../launch/types.js';

export interface ProgramFacts {
  /** What tracebacks call the program. */
  name: string;
  /** Whether another program follows in its environment. */
  keep: boolean;
  bindings: readonly BindingNamespace[];
}

/** A backend says how its worker starts. The supervisor does everything else. */
export interface Backend {
  name: 'cpython' | 'pyodide' | 'node';
  version: string;
  launcher: Launcher;
  /** How many idle retained environments are kept unless the options say otherwise. */
  idleEnvironments: number;
  /** What an idle worker holds. It does not count against `maxMemoryMb`. */
  ownMemoryMb: number;
  /** A program that calls `__warm_up__.echo`, prints, and declares nothing. */
  warmUpProgram: string;
  /** Adds what this backend's worker needs to a plan. */
  complete(plan: LaunchPlan): LaunchPlan;
  /** Sets `compile`. That takes half as long as a worker's start, so it is done during the first. */
  loadCompiler?(): Promise<void>;
  /** Where it is absent or gives nothing, the worker compiles the program. Throws a Failure if one does not parse. */
  compile?(program: string, facts: ProgramFacts): Compiled | undefined;
  /** Whether a program can have a fresh environment in a process that has run others. Absent, none can. */
  canReuse?(compiled: Compiled | undefined, bindings: readonly BindingNamespace[], isRecorded: boolean): boolean;
}
