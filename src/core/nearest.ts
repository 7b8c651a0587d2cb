import { distance } from 'fastest-levenshtein';

/** The name that `name` is a slip for, if there is one. */
export function nearest(name: string, known: readonly string[]): string | undefined {
  const plain = (text: string): string => text.slice(0, 100).toLowerCase().replace(/[_-]/g, '');
  const wanted = plain(name);
  const ranked = known.map((other) => [distance(wanted, plain(other)), other] as const).sort(([a], [b]) => a - b);
  const [best] = ranked;
  return best && best[0] <= (wanted.length < 4 ? 0 : wanted.length < 5 ? 1 : 2) ? best[1] : undefined;
}
