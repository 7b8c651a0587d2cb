// The constants of BM25: how soon a repeated term stops counting, and how much a long field is discounted.
const K1 = 2;
const B = 0.5;

/** One field of every document, as words. */
export interface SearchField {
  weight: number;
  words: readonly (readonly string[])[];
}

/**
 * Indexes documents for BM25F, and returns what scores each of them for some words. It adds up a term's counts in
 * all fields before it saturates them, so a word that a tool repeats everywhere does not outweigh two different words.
 */
export function bm25(
  count: number,
  fields: readonly SearchField[],
  termsOf: (word: string) => string[],
): (words: readonly string[]) => Float64Array {
  const postings = new Map<string, Map<number, number>>();
  const byWord = new Map<string, Map<number, number>[]>();
  const postingsOf = (term: string) =>
    postings.get(term) ?? (postings.set(term, new Map()).get(term) as Map<number, number>);
  for (const { weight, words } of fields) {
    const meanLength = words.reduce((sum, each) => sum + each.length, 0) / count;
    for (const [document, own] of words.entries()) {
      const share = weight / (1 - B + (B * own.length) / meanLength);
      for (const word of own) {
        const lists = byWord.get(word) ?? termsOf(word).map(postingsOf);
        byWord.set(word, lists);
        for (const list of lists) list.set(document, (list.get(document) ?? 0) + share);
      }
    }
  }
  return (words) => {
    const scores = new Float64Array(count);
    for (const term of new Set(words.flatMap(termsOf))) {
      const list = postings.get(term) ?? new Map<number, number>();
      const rarity = Math.log(1 + (count - list.size + 0.5) / (list.size + 0.5));
      for (const [document, frequency] of list)
        scores[document] = (scores[document] as number) + (rarity * frequency) / (K1 + frequency);
    }
    return scores;
  };
}
