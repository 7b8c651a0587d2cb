import { readFileSync } from 'node:fs';
import type { LaunchPlan } from '../launch/types.js';

const MIB = 2 ** 20;
// V8's code space and its threads' stacks count as data, although little of them is ever touched.
const RESERVED_BYTES = 768 * MIB;
// Each build of Node has its own place for OpenSSL's settings, and exits if the sandbox refuses it that file.
const OPENSSL_FLAGS = process.platform === 'linux' ? ['--openssl-config=/dev/null'] : [];

type Extras = Partial<Record<'flags' | 'args' | 'read', string[]>>;

let libraries: string[] | undefined;

/** A plan that has this same Node run one of our scripts. */
export function runInNode(
  plan: LaunchPlan,
  script: string,
  { flags = [], args = [], read = [] }: Extras = {},
): LaunchPlan {
  libraries ??= process.platform === 'linux' ? loadedLibraries() : [];
  const heap = `--max-old-space-size=${Math.ceil(plan.dataBytes / MIB)}`;
  return {
    ...plan,
    command: [process.execPath, heap, ...OPENSSL_FLAGS, ...flags, script, ...args],
    read: [...plan.read, script, ...read],
    libraries,
    dataBytes: plan.dataBytes + RESERVED_BYTES,
  };
}

/** A Node from conda or Homebrew keeps them outside the system's folders. */
function loadedLibraries(): string[] {
  return [...new Set(readFileSync('/proc/self/maps', 'utf8').match(/\/.*\.so(\.[\d.]+)?$/gm))];
}
