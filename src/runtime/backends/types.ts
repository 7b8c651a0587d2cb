import type { Launcher, LaunchPlan } from '../launch/types.js';

/** A backend says how its worker starts. The supervisor does everything else. */
export interface Backend {
  name: 'cpython' | 'pyodide' | 'node';
  version: string;
  launcher: Launcher;
  /** How many idle retained environments are kept unless the options say otherwise. */
  idleEnvironments: number;
  /** A translated program that calls `__rehearsal__.echo`, prints, and leaves nothing behind. */
  rehearsal: string;
  /** Adds what this backend's worker needs to a plan. */
  complete(plan: LaunchPlan): LaunchPlan;
  /** What the worker is sent for a program. Throws a Failure if it does not parse. */
  translate(program: string, facts: { name: string; keep: boolean; globals: string[] }): string;
}
