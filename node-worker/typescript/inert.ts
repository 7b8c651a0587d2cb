const { toString: sourceOf } = Function.prototype;

// Strings, comments, and templates that hold nothing but names and arithmetic.
const TEXT =
  /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\$]|\\.|\$(?!\{)|\$\{[\w$.\s/*]*\})*`|\/\/[^\n]*|\/\*.*?\*\//gs;
const HEAD = /^(?:async\b\s*)?(?:function\b\s*[\w$]*)?/;
const HARMLESS_CALL =
  /(?<![\w$.])(?:new\s+(?:\w*Error|DOMException)|Error|Promise\.(?:resolve|reject)|clear(?:Timeout|Interval)|return|throw|if)\s*\(/g;
const CALL_BY_NAME = /(?<![\w$.])([\w$]+)\s*\(/g;
// A call, a change to a property, or anything that the patterns above may have misread.
const EFFECT =
  /[\w$\]).]\s*\(|(?:\.\s*[\w$]+|\])\s*[-+*%&|^?]*=(?![=>])|\+\+|--|["'`/\\]|[^\0-~]|\b(?:new|await|yield|delete|native)\b/;
const PARAMETERS = /^(?:function\b\s*[\w$]*\s*)?(?:\(([\w$,\s]*)\)|([\w$]+)\s*=>)/;

/**
 * Reads a callback's source. It is `inert` if it only gives a value or throws, and it `settles` if it also calls a
 * parameter of `executor`, the function given to `new Promise` that it is written in. In any doubt it `acts`.
 */
export function classify(callback: unknown, executor?: unknown): 'inert' | 'settles' | 'acts' {
  const source = sourceOf.call(callback);
  const outer = executor === undefined ? '' : sourceOf.call(executor);
  const [, list, single] = (outer.includes(source) && PARAMETERS.exec(outer)) || [];
  const resolvers = (list ?? single ?? '').split(',', 2).map((name) => name.trim());
  let settles = false;
  const rest = source
    .replace(TEXT, ' ')
    .replace(HEAD, '')
    .replace(HARMLESS_CALL, ';(')
    .replace(CALL_BY_NAME, (call, name) => {
      if (!resolvers.includes(name)) return call;
      settles = true;
      return ';(';
    });
  if (EFFECT.test(rest)) return 'acts';
  return settles ? 'settles' : 'inert';
}
