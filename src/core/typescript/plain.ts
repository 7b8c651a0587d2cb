import type { Program } from 'acorn';
import { simple } from 'acorn-walk';
import { PLAIN_CONSOLE, PLAIN_GLOBALS } from '../protocol/realms.js';

/** What the worker gives programs, beside Node's globals. */
const ADDED = new Set(['require', 'module', 'exports', '__filename', '__dirname', 'Image', 'attach', 'jsonable']);
// Modules need the worker's own realm. The rest could tell a program's realm from Node's.
const NOT_PLAIN =
  /\bimport\b|\.\s*(?:for|constructor)\b|constructor(?!\s*\()|prototype|__proto__|stackTrace|dispose|__polyptc/i;
const CONSOLE = new RegExp(`console\\.(?:${PLAIN_CONSOLE.join('|')})\\b`, 'y');

/**
 * A plain program uses only the language and printing. For one that may be, this gives the other globals that it
 * names, which must be the host's bindings. It keeps a program's meaning, and isolation does not depend on it.
 */
export function globalsIfPlain(
  code: string,
  tree: Program,
  uses: ReadonlyMap<string, number[]>,
  isGlobal: (name: string) => boolean,
): string[] | undefined {
  const printsAt = (at: number): boolean => Object.assign(CONSOLE, { lastIndex: at }).test(code);
  if (NOT_PLAIN.test(code) || uses.get('console')?.every(printsAt) === false) return undefined;
  const bound = new Set<string>();
  simple(tree, { VariablePattern: ({ name }: { name: string }) => bound.add(name) } as object);
  // A realm's `Error` cannot be replaced.
  if (bound.has('Error')) return undefined;
  return [...new Set([...uses.keys(), ...bound])].filter(
    (name) => !PLAIN_GLOBALS.has(name) && (!bound.has(name) || isGlobal(name) || ADDED.has(name)),
  );
}
