import type { PtcRuntime, SandboxMode, SandboxPolicy } from '../core/runtime.js';
import { compareText } from '../core/text.js';
import type { Sdk } from './sdk.js';

/** What the section `tools:environment` says. It holds no path or version, so it is the same on every machine. */
export interface EnvironmentFacts {
  /** Absent where the runtime has no sandbox. */
  sandboxMode?: SandboxMode;
  hasWorkspace: boolean;
  network: boolean;
  packages: readonly string[];
  maxResultChars: number;
}

interface Context {
  ptcRuntime: Pick<PtcRuntime, 'sandboxMode' | 'packages'>;
  workingDirectory?: unknown;
  sandboxPolicy?: Partial<SandboxPolicy>;
}

export function environmentFacts(
  { ptcRuntime, workingDirectory, sandboxPolicy = {} }: Context,
  maxResultChars: number,
): EnvironmentFacts {
  return {
    sandboxMode: ptcRuntime.sandboxMode && (sandboxPolicy.mode ?? ptcRuntime.sandboxMode),
    hasWorkspace: (workingDirectory ?? sandboxPolicy.workspaceRoot) !== undefined,
    network: sandboxPolicy.network === true,
    packages: ptcRuntime.packages ?? [],
    maxResultChars,
  };
}

/** Nothing for a renderer that has no words for it, whose prompt is all its own. */
export function environmentSection(facts: EnvironmentFacts, { renderer, canAttach }: Sdk): string | undefined {
  const { environment } = renderer;
  if (environment === undefined) return undefined;
  const packages = [...new Set(facts.packages)].sort(compareText);
  const lines = [
    facts.sandboxMode && `${reach(facts)} Scratch files go in \`${environment.scratchFolder}\`.`,
    packages.length > 0 && `Packages to import: ${packages.join(', ')}.`,
    environment.pictures(packages) + (canAttach ? ' To give the user a file: `attach(path or bytes, name)`.' : ''),
    `You see at most ${facts.maxResultChars} characters of output: its head and its tail.`,
  ];
  return `## The program's environment\n\n${lines.flatMap((line) => (line ? `- ${line}` : [])).join('\n')}`;
}

function reach({ sandboxMode, hasWorkspace, network }: EnvironmentFacts): string {
  if (sandboxMode === 'danger-full-access') return 'A program may use any file, the network and other processes.';
  const files = !hasWorkspace
    ? "A program sees none of the user's files"
    : sandboxMode === 'read-only'
      ? 'A program may read its working directory, but not write there'
      : 'A program may read and write its working directory';
  return `${files}. It ${network ? 'may use the network, but starts no processes' : 'has no network and starts no processes'}.`;
}
