import { canTimeScript } from '../../core/process/headroom.js';
import { stopAfter } from '../../core/process/time-limit.js';
import type { Compiled } from '../../core/protocol/compiled.js';
import { type CompileOptions, compile } from '../../core/typescript/compile.js';
import { describeFailure } from '../diagnostics/failures.js';
import type { ProgramFacts } from './types.js';

// The host's compiler is warm, which a new worker's is not. But it may hold the event loop only so long in one turn.
const TURN_MS = 40;
const MOST_CHARACTERS = 100_000;
// Up to here only backtracking can take long. It is cheaper to watch for than to start the thread that stops anything.
const SHORT_CHARACTERS = 3000;
let spentMs = 0;

/** Gives nothing for a program that takes long, which its worker then compiles. Throws a Failure if it does not parse. */
export function compileIfQuick(source: string, { name, keep, bindings }: ProgramFacts): Compiled | undefined {
  if (source.length > MOST_CHARACTERS || spentMs >= TURN_MS) return undefined;
  const options: CompileOptions = {
    name,
    keep,
    hasFunction(space, member) {
      const namespace = bindings.find(({ global }) => global === space);
      return namespace && Object.hasOwn(namespace.functions, member);
    },
    isGlobal: (word) => Object.hasOwn(globalThis, word),
  };
  const result = withinTurn(source, options);
  if (result === undefined || 'code' in result) return result;
  // No hint for a syntax error depends on the sandbox.
  throw describeFailure(
    { kind: 'exception', chain: [result] },
    { mode: 'read-only', network: false, namespaces: [] },
    'typescript',
  ).failure;
}

function withinTurn(source: string, options: CompileOptions): ReturnType<typeof compile> | undefined {
  if (spentMs === 0) setImmediate(() => (spentMs = 0));
  const [start, leftMs] = [performance.now(), TURN_MS - spentMs];
  let isLate = false;
  function onRead(): void {
    isLate = performance.now() - start > leftMs;
    if (isLate) throw new Error('Time is up.');
  }
  try {
    if (source.length > SHORT_CHARACTERS)
      return canTimeScript() ? stopAfter(leftMs, () => compile(source, options)) : undefined;
    const result = compile(source, { ...options, onRead });
    return isLate ? undefined : result;
  } finally {
    spentMs += performance.now() - start;
  }
}
