const PUNCTUATION = '\\x21-\\x2f\\x3a-\\x40\\x5b-\\x60\\x7b-\\x7e';
/** Engines differ on whether these go beyond ASCII. The wider reading refuses no valid text. */
const POSIX_CLASSES = new Map(
  Object.entries({
    alnum: '\\p{Alphabetic}\\p{Nd}',
    alpha: '\\p{Alphabetic}',
    ascii: '\\x00-\\x7f',
    blank: '\\t\\p{Zs}',
    cntrl: '\\p{Cc}',
    digit: '\\d',
    graph: '\\x21-\\x7e\\xa1-\\u{10ffff}',
    lower: '\\p{Lowercase}',
    print: '\\x20-\\x7e\\xa0-\\u{10ffff}',
    punct: `${PUNCTUATION}\\p{P}`,
    space: '\\s',
    upper: '\\p{Uppercase}',
    word: '\\p{Alphabetic}\\p{Nd}_',
    xdigit: '0-9A-Fa-f',
  }),
);
const ANCHORS: Record<string, string> = { '\\A': '^', '\\z': '$', '\\Z': '\\n?$' };
const TOKEN =
  /\\Q.*?(?:\\E|$)|\\[pPxu]\{[^}]*\}|\\[pP][A-Z]|\\.|\[:\^?[a-z]+:\]|\(\?P=\w+\)|\(\?(?:P<|>|#[^)]*\))|\{\d*,?\d+,?\}|&&|./gsu;

/**
 * A JSON Schema `pattern` as JavaScript's. Servers write theirs for Python, Go, Ruby, Java or PCRE.
 * Undefined if its meaning is not certain, and the tool itself is then left to check it.
 */
export function readPattern(pattern: string): RegExp | undefined {
  const [prefix = '', flags = ''] = /^\(\?([imsu]+)\)/.exec(pattern) ?? [];
  const source = translate(pattern.slice(prefix.length));
  return source === undefined ? undefined : compile(source, [...new Set(`${flags}u`)].join(''));
}

function compile(source: string, flags: string): RegExp | undefined {
  try {
    return new RegExp(source, flags);
  } catch {
    return undefined;
  }
}

function translate(pattern: string): string | undefined {
  const tokens: string[] = pattern.match(TOKEN) ?? [];
  let source = '';
  let inClass = false;
  for (const [index, token] of tokens.entries()) {
    const [before = '', after = ''] = [tokens[index - 1], tokens[index + 1]];
    let part: string | undefined;
    if (token.startsWith('\\')) part = (inClass ? undefined : ANCHORS[token]) ?? translateEscape(token, inClass);
    else if (!inClass) {
      part = translateOutside(token, before);
      inClass = token === '[';
    } else if (token.startsWith('[:')) part = POSIX_CLASSES.get(token.slice(2, -2));
    else if (token === '-' && (isSet(before) || isSet(after))) part = '\\-';
    // Java and Ruby intersect classes with `&&`, and most dialects but JavaScript's read `[]a]` as one class.
    else if (token !== '&&' && !(token === ']' && before === '[')) {
      part = token;
      inClass = token !== ']';
    }
    if (part === undefined) return undefined;
    source += part;
  }
  return source;
}

function isSet(token: string): boolean {
  return /^(?:\\[dswp]|\[:)/i.test(token);
}

function translateOutside(token: string, before: string): string {
  // Possessive and atomic matching only ever refuse more.
  if (token === '+' && /^(?:[*+?]|\{.+)$/.test(before)) return '';
  if (token === '(?>') return '(?:';
  if (token === '(?P<') return '(?<';
  if (token.startsWith('(?P=')) return `\\k<${token.slice(4, -1)}>`;
  if (token.startsWith('(?#')) return '';
  if (token.startsWith('{,')) return `{0${token.slice(1)}`;
  return token === '{' || token === '}' || token === ']' ? `\\${token}` : token;
}

function translateEscape(token: string, inClass: boolean): string | undefined {
  if (token.startsWith('\\Q')) return literal(token.slice(2).replace(/\\E$/, ''));
  if (token.startsWith('\\x{')) return `\\u${token.slice(2)}`;
  if (!/^\\p./i.test(token)) return /^\\[A-Za-z0-9]/.test(token) ? token : literal(token.slice(1));
  const name = token.slice(2).replace(/^\{(?:Is)?|\}$/g, '');
  const own = [name, `Script=${name}`]
    .map((each) => `${token.slice(0, 2)}{${each}}`)
    .find((each) => compile(each, 'u'));
  const members = POSIX_CLASSES.get(name.toLowerCase());
  if (own || members === undefined) return own;
  if (token[1] === 'p') return inClass ? members : `[${members}]`;
  return inClass ? undefined : `[^${members}]`;
}

function literal(text: string): string {
  return Array.from(text, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`).join('');
}
