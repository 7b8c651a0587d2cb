import { transform } from 'sucrase';
import { lazyRequire } from '../package.js';

interface Token {
  start: number;
  end: number;
  type: number;
  isType: boolean;
}

const TYPE_STATEMENTS = ['interface', 'type', 'declare', 'namespace', 'export', 'import'];
const VALUE_KEYWORDS = ['const', 'let', 'var', 'function', 'class', 'enum'];

/** JavaScript with every line where it was. Throws an error with a `loc`. */
export function stripTypes(source: string): string {
  const program = source.replace(/^#!/, '//');
  const options = { disableESTransforms: true, keepUnusedImports: true };
  const needsGuards = /\b((interface|type|declare|namespace)\s|(return|throw)\s*<)/.test(program);
  return transform(needsGuards ? guardErasures(program) : program, { transforms: ['typescript'], ...options }).code;
}

/** Sucrase erases a type statement without a trace, which can join its neighbours, and a namespace with all its values. */
function guardErasures(program: string): string {
  const { tokens } = lazyRequire('sucrase/dist/parser/index.js').parse(program, false, true, false) as {
    tokens: Token[];
  };
  const textAt = (index: number): string => program.slice(tokens[index]?.start ?? 0, tokens[index]?.end ?? 0);
  const startsLine = (index: number): boolean =>
    program.slice(tokens[index - 1]?.end, tokens[index]?.start).includes('\n');
  let guarded = '';
  let copied = 0;
  const insert = (index: number, text: string): void => {
    const { start } = tokens[index] as Token;
    guarded += program.slice(copied, start) + text;
    copied = start;
  };
  const { _return, _throw } = lazyRequire('sucrase/dist/parser/tokenizer/types.js').TokenType;
  for (let first = 0; first < tokens.length; first++) {
    if (!tokens[first]?.isType) continue;
    const words: string[] = [];
    while (tokens[first + words.length]?.isType) words.push(textAt(first + words.length));
    const at = words.indexOf('namespace');
    if (
      at >= 0 &&
      words[at - 1] !== 'declare' &&
      words[at + 2] === '{' &&
      words.slice(at).some((word) => VALUE_KEYWORDS.includes(word))
    ) {
      const line = program.slice(0, tokens[first + at]?.start).split('\n').length;
      throw Object.assign(new SyntaxError('A namespace can hold only types here. Use an object.'), { loc: { line } });
    }
    const statement = words.findIndex((word, index) => TYPE_STATEMENTS.includes(word) && startsLine(first + index));
    // An erased cast may leave a line end after the keyword, which would end the statement.
    if (words[0] === '<' && !startsLine(first) && [_return, _throw].includes(tokens[first - 1]?.type))
      insert(first, ' 0,');
    first += words.length;
    // The erased statement takes one of these with it.
    if (statement >= 0 && startsLine(first) && /^[([`+/-]/.test(textAt(first))) insert(first, ';;');
  }
  return guarded + program.slice(copied);
}
