import type { Settings } from './options.js';

const SYNTAX = {
  python: 'The program is a Python 3.10+ script. Top-level `await` and `return` work.',
  typescript:
    "The program is a TypeScript script on Node.js. Top-level `await` and `return` work, and so do imports of Node's modules.",
};

/** These words reach the prompt, so they never depend on the backend or its version. */
export function executionInstructions({ language, retainState }: Settings): string {
  const state = retainState
    ? 'Variables, functions, classes and imports stay for later programs, and any name may be declared again. A failure says whether they were kept.'
    : 'Each program starts fresh: nothing stays from an earlier one.';
  return `${SYNTAX[language]} ${state}`;
}
