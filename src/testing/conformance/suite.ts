import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { PtcRuntime } from '../../core/runtime.js';
import { failureCases } from './failures.js';
import { jsonCases } from './json.js';
import { type Case, type CaseOptions, runOn } from './kit.js';
import { programCases } from './programs.js';
import { sandboxCases } from './sandbox.js';
import { stateCases } from './state.js';

const GROUPS = {
  programs: programCases,
  json: jsonCases,
  failures: failureCases,
  sandbox: sandboxCases,
  state: stateCases,
};

export interface ConformanceSuite {
  /** Each rejects if the runtime breaks the contract. Filter by group for what it does not offer. */
  cases: { group: keyof typeof GROUPS; name: string; run(): Promise<void> }[];
  /** Disposes of the runtime that the cases shared. */
  dispose(): Promise<void>;
}

/** The contract of a Python or TypeScript `PtcRuntime`, as cases for any test runner. */
export function runtimeConformance(create: (options: CaseOptions) => Promise<PtcRuntime>): ConformanceSuite {
  let shared: Promise<PtcRuntime> | undefined;

  async function run({ options, check }: Case): Promise<void> {
    if (options === undefined) shared ??= create({});
    const runtime = await (options ? create(options) : (shared as Promise<PtcRuntime>));
    const base = realpathSync.native(mkdtempSync(join(tmpdir(), 'conformance-')));
    try {
      await check({ runtime, run: runOn(runtime), folder: () => mkdtempSync(join(base, 'folder-')) });
    } finally {
      if (options) await runtime.dispose();
      rmSync(base, { recursive: true, force: true });
    }
  }

  const groups = Object.keys(GROUPS) as (keyof typeof GROUPS)[];
  return {
    cases: groups.flatMap((group) => GROUPS[group].map((each) => ({ group, name: each.name, run: () => run(each) }))),
    dispose: async () => (await shared)?.dispose(),
  };
}
