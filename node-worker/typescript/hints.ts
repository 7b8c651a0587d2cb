import { isBuiltin } from 'node:module';
import { codeOf } from '../../src/core/errors.js';
import { missingFunction, spell } from './names.js';
import { isDenial } from './report.js';
import type { Run } from './run.js';

const PYTHONISMS = new Map(Object.entries({ True: 'true', False: 'false', None: 'null', print: 'console.log(...)' }));
const NETWORK_CALLS = /^(connect|bind|listen|send|getaddrinfo|getnameinfo|query)/;

/** The next step after the mistakes that programs most often make. */
export function hint(error: Error, run: Run, hasOpenCalls: boolean): string | undefined {
  const message = String(error.message);
  const [, unknown] = /^(\S+) is not defined$/.exec(message) ?? [];
  if (unknown) return unknownName(unknown, run);
  if (error instanceof SyntaxError && /\[object Object\]/.test(message)) {
    return 'This value is parsed already: use it as it is, without JSON.parse.';
  }
  if (error instanceof RangeError && /allocation failed|Invalid (string|array) length/.test(message)) {
    return 'The program ran out of memory. Work through the data in smaller pieces.';
  }
  return refusal(error, run) ?? (error instanceof TypeError ? misuse(message, run, hasOpenCalls) : undefined);
}

function unknownName(name: string, { targets }: Run): string | undefined {
  if (PYTHONISMS.has(name)) return `This is TypeScript: write ${PYTHONISMS.get(name)}.`;
  for (const [space, functions] of targets)
    if (functions.has(name)) return `Write \`await ${spell(space, name)}(...)\`.`;
  if (isBuiltin(name)) return `Add \`import ${name} from "node:${name}"\`.`;
  return /^[A-Z].*[a-z]/.test(name) ? `If ${name} is a type from the SDK, pass a plain object.` : undefined;
}

function refusal(error: Error, { request: { mode, network } }: Run): string | undefined {
  if (mode === 'danger-full-access') return undefined;
  const { syscall = '', permission } = error as { syscall?: string; permission?: string };
  if (syscall.startsWith('spawn') || permission === 'ChildProcess') {
    return "This program cannot start processes. Use its tools or Node's modules.";
  }
  if (!network && (NETWORK_CALLS.test(syscall) || permission === 'Net' || error.message === 'fetch failed')) {
    return 'This program has no network. Reach the outside through its tools.';
  }
  if (codeOf(error) === undefined || !isDenial(error)) return undefined;
  return `The sandbox (${mode}) may have refused this. Use a tool, or keep scratch files in os.tmpdir().`;
}

function misuse(message: string, { missed, targets }: Run, hasOpenCalls: boolean): string | undefined {
  if (message.includes('serialize a BigInt')) return 'Show it with inspect(...), or convert it with String(...).';
  const hidden = [...targets.keys()].find((space) => Object.hasOwn(globalThis, space) && message.includes(space));
  if (hidden) return `A program declared its own ${hidden}. \`delete globalThis.${hidden}\` brings back the original.`;
  if (message.includes('Did you mean') || message.includes('does not exist.')) return undefined;
  if (missed && (message.includes(missed.name) || message.includes('of undefined'))) {
    return missingFunction(missed.space, missed.name, [...(targets.get(missed.space)?.keys() ?? [])]);
  }
  const looksUnawaited = /is not (a function|iterable)|of undefined/.test(message);
  return hasOpenCalls && looksUnawaited ? 'A call was still running. Await it before you use its result.' : undefined;
}
