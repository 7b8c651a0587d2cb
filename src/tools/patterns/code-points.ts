import { RecentCache } from '../../core/recent-cache.js';

/**
 * Without the `u` flag, JavaScript matches each half of a surrogate pair by itself. RE2 would join the
 * two, so the second half is moved this far, in the pattern and in the text, to a plane for private use.
 */
const SECOND_HALF_SHIFT = 0x100000 - 0xdc00;

const blocks = new Map<number, string>();
const classes = new RecentCache<string, string>(1000);

export function splitPairs(text: string): string {
  return text.replace(/[\udc00-\udfff]/g, (half) => String.fromCodePoint(half.charCodeAt(0) + SECOND_HALF_SHIFT));
}

/**
 * An RE2 class of exactly the characters that one JavaScript character, escape or class matches. The two
 * differ on `\s`, `.`, case and Unicode properties, so JavaScript's own engine is asked about every character.
 */
export function toRe2Class(atom: string, flags: string): string {
  return classes.get(`${flags}/${atom}`, () => {
    const runs = new RegExp(`(?:${atom})+`, `${flags}g`);
    const isUnicode = flags.includes('u');
    const ranges = [
      scan(runs, 0, 0xdbff),
      scan(runs, 0xdc00, 0xdfff, isUnicode ? 0 : SECOND_HALF_SHIFT),
      scan(runs, 0xe000, 0xffff),
    ];
    if (isUnicode && /\\[pPu]|[\ud800-\udfff]/.test(atom)) {
      for (let plane = 0x10000; plane < 0x110000; plane += 0x10000) ranges.push(scan(runs, plane, plane + 0xffff));
    } else if (isUnicode && runs.test('\u{10000}')) ranges.push(range(0x10000, 0x10ffff));
    const members = ranges.join('');
    return members === '' ? `[^${range(0, 0x10ffff)}]` : `[${members}]`;
  });
}

function scan(runs: RegExp, first: number, last: number, shift = 0): string {
  const at = (index: number): number => first + shift + index / (first > 0xffff ? 2 : 1);
  const found = block(first, last).matchAll(runs);
  return Array.from(found, ({ index, 0: run }) => range(at(index), at(index + run.length) - 1)).join('');
}

function block(first: number, last: number): string {
  let text = blocks.get(first);
  if (text === undefined) {
    const units = new Uint16Array((last - first + 1) * (first > 0xffff ? 2 : 1));
    for (let point = first, index = 0; point <= last; point++) {
      if (point > 0xffff) units[index++] = 0xd7c0 + (point >> 10);
      units[index++] = point > 0xffff ? 0xdc00 + (point & 0x3ff) : point;
    }
    text = Buffer.from(units.buffer).toString('utf16le');
    blocks.set(first, text);
  }
  return text;
}

function range(first: number, last: number): string {
  return `\\x{${first.toString(16)}}-\\x{${last.toString(16)}}`;
}
