import { distance } from 'fastest-levenshtein';

/** The name that `name` is a slip for, if there is one. */
export function nearest(name: string, known: readonly string[]): string | undefined {
  const plain = (text: string): string => text.slice(0, 100).toLowerCase().replace(/[_-]/g, '');
  const wanted = plain(name);
  let most = wanted.length < 4 ? 0 : wanted.length < 5 ? 1 : 2;
  let best: string | undefined;
  for (const other of known) {
    const candidate = plain(other);
    const edits = Math.abs(candidate.length - wanted.length) > most ? Infinity : distance(wanted, candidate);
    if (edits <= most) [best, most] = [other, edits - 1];
  }
  return best;
}
