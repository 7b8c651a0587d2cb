import { stemmer } from 'stemmer';

const STOP_WORDS = new Set(
  `a able about also am an and another any anyone anything are as at be because been being both but by can could d did
  do does doing don each either even ever for from give had has have having he hello help her here hey hi him his how
  however i if in into is it its just kindly know let like ll m many may me might more most much must my myself need
  of on or other our please provide re really s shall she should so some someone something such t tell than thank thanks
  that the their them then there these they this those through to too us ve very want was we well were what when where
  whether which while who whom why will with within would you your`.split(/\s+/),
);
/** The scripts that put no space between words, or that join particles to them. */
const UNSPACED = '\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Hangul}\\p{sc=Thai}';
const RUNS = new RegExp(`([${UNSPACED}]+)|[^${UNSPACED}]+`, 'gu');
const CASE_CHANGE = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L}{2})(?=\d)/u;
const ROOT_CHARS = 5;
const FRAGMENT_CHARS = 4;

/** A text's words, in lower case. Where no space marks a word, each pair of characters stands for one. */
export function wordsOf(text: string): string[] {
  const words: string[] = [];
  for (const token of text.normalize('NFKC').match(/[\p{L}\p{M}\p{N}]+/gu) ?? []) {
    if (/^[A-Z]?[a-z]+$/.test(token)) words.push(token.toLowerCase());
    else
      for (const [run, unspaced] of token.matchAll(RUNS))
        for (const word of unspaced ? pairsOf(run) : partsOf(run)) words.push(word);
  }
  return words.filter((word) => !STOP_WORDS.has(word));
}

function partsOf(run: string): string[] {
  return run.split(CASE_CHANGE).map((part) =>
    part
      .toLowerCase()
      .normalize('NFD')
      .replace(/[\u0300-\u036f]/g, ''),
  );
}

/** One Han character is often a word by itself. */
function pairsOf(run: string): string[] {
  const chars = [...run];
  const pairs = chars.slice(1).map((char, index) => chars[index] + char);
  return [...pairs, ...chars.filter((char) => chars.length === 1 || /\p{sc=Han}/u.test(char))];
}

/** The stem, and its start, which joins relatives that a stemmer keeps apart, such as `finance` and `financial`. */
export function stemsOf(word: string): string[] {
  const stem = stemmer(word);
  return [stem, `${stem.slice(0, ROOT_CHARS)}-`];
}

/** Overlapping pieces of a word, which still match when it is misspelt, shortened or part of a compound. */
export function fragmentsOf(word: string): string[] {
  const marked = `^${stemmer(word)}$`;
  const count = Math.max(1, marked.length - FRAGMENT_CHARS + 1);
  return Array.from({ length: count }, (_, start) => marked.slice(start, start + FRAGMENT_CHARS));
}
