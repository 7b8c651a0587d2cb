// Programs catch these messages, so each worker needs them. python-worker/function_names.py gives the same text.
import { distance } from 'fastest-levenshtein';
import { PYTHON_KEYWORDS } from './keywords.js';
import { isIdentifier } from './text.js';

const MOST_SUGGESTED = 3;
const MOST_LISTED = 10;

/** A function of a namespace, written so that it is valid in both languages. */
export function spell(namespace: string, name: string): string {
  const isAttribute = isIdentifier(name) && !PYTHON_KEYWORDS.has(name);
  return isAttribute ? `${namespace}.${name}` : `${namespace}[${JSON.stringify(name)}]`;
}

export function missingFunction(namespace: string, name: string, known: readonly string[]): string {
  const list = (names: string[]): string => names.map((other) => spell(namespace, other)).join(', ');
  const similar = similarNames(name, known);
  const all = `Available: ${list(known.slice(0, MOST_LISTED)) || 'none'}${known.length > MOST_LISTED ? ', ...' : '.'}`;
  return `${spell(namespace, name)} does not exist. ${similar.length > 0 ? `Did you mean ${list(similar)}?` : all}`;
}

/** Names that differ in under half their letters, the closest first. One that holds `name`, or is part of it, ranks just behind a slip of two. */
function similarNames(name: string, known: readonly string[]): string[] {
  const plain = (text: string): string => text.slice(0, 100).toLowerCase().replace(/[_-]/g, '');
  const wanted = plain(name);
  const ranked = known.flatMap((original) => {
    const other = plain(original);
    const edits = distance(wanted, other);
    const overlaps = other.includes(wanted) || (other.length > 2 && wanted.includes(other));
    const isSimilar = overlaps || edits * 2 < Math.max(wanted.length, other.length);
    return isSimilar ? [{ original, rank: overlaps ? Math.min(edits, 2.5) : edits }] : [];
  });
  ranked.sort((a, b) => a.rank - b.rank);
  return ranked.slice(0, MOST_SUGGESTED).map(({ original }) => original);
}
