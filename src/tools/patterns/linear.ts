import type { AST } from '@eslint-community/regexpp';
import { lazyRequire } from '../../core/package.js';
import { splitPairs, toRe2Class } from './code-points.js';

export type Matcher = (text: string) => boolean;

/** The same test on RE2, whose time is linear. Undefined for what RE2 lacks, such as a backreference. */
export function linearMatcher({ pattern, flags }: AST.RegExpLiteral): Matcher | undefined {
  if (flags.unicodeSets || flags.sticky) return undefined;
  const { RE2JS } = lazyRequire('re2js') as typeof import('re2js');
  const atomFlags = flags.raw.replace(/[^isu]/g, '');

  function write(node: AST.Element | AST.Alternative): string {
    switch (node.type) {
      case 'Alternative':
        return node.elements.map(write).join('');
      case 'Group':
      case 'CapturingGroup':
        if (node.type === 'Group' && node.modifiers) break;
        return either(node);
      case 'Quantifier':
        return `(?:${write(node.element)}){${node.min},${node.max === Infinity ? '' : node.max}}`;
      case 'Assertion':
        if (node.kind === 'word') return node.raw;
        if (flags.multiline || (node.kind !== 'start' && node.kind !== 'end')) break;
        return node.raw;
      case 'Character': {
        const hex = node.value.toString(16);
        if (node.value < 0xd800 && !flags.ignoreCase) return `\\x{${hex}}`;
        return toRe2Class(flags.unicode ? `\\u{${hex}}` : `\\u${hex.padStart(4, '0')}`, atomFlags);
      }
      case 'CharacterClass':
      case 'CharacterSet':
        return toRe2Class(node.raw, atomFlags);
    }
    throw new SyntaxError(`RE2 has no ${node.raw}`);
  }

  function either({ alternatives }: { alternatives: AST.Alternative[] }): string {
    return `(?:${alternatives.map(write).join('|')})`;
  }

  try {
    // A lookahead right after `^`, as rules for passwords and host names have, is a pattern of its own.
    const elements = pattern.alternatives.length === 1 ? (pattern.alternatives[0]?.elements ?? []) : [];
    const ahead: AST.LookaheadAssertion[] = [];
    for (const node of elements[0]?.raw === '^' && !flags.multiline ? elements.slice(1) : []) {
      if (node.type !== 'Assertion' || node.kind !== 'lookahead') break;
      ahead.push(node);
    }
    const rest =
      ahead.length === 0
        ? either(pattern)
        : `^${elements
            .slice(ahead.length + 1)
            .map(write)
            .join('')}`;
    const parts = ahead.map((node) => ({ engine: RE2JS.compile(`^${either(node)}`), wanted: !node.negate }));
    parts.push({ engine: RE2JS.compile(rest), wanted: true });
    return (given) => {
      const text = flags.unicode ? given : splitPairs(given);
      return parts.every(({ engine, wanted }) => engine.test(text) === wanted);
    };
  } catch {
    return undefined;
  }
}
