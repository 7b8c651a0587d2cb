import type { AST } from '@eslint-community/regexpp';

const MOST_WAYS_PER_CHARACTER = 16;

/** Whether JavaScript's own engine is sure to take linear time, as it does on `^[a-z]+$` or a UUID. */
export function barelyBacktracks({ pattern, flags }: AST.RegExpLiteral): boolean {
  return [32, 1000, 1e7].every((length) => {
    const starts = (branch: AST.Alternative): number => (branch.raw[0] === '^' && !flags.multiline ? 1 : length);
    const total = pattern.alternatives.reduce((sum, branch) => sum + starts(branch) * ways(branch, length), 0);
    return total <= MOST_WAYS_PER_CHARACTER * (length + 1);
  });
}

/** At most how many ways there are to try a node on a text of this length. */
function ways(node: AST.Element | AST.Alternative, length: number): number {
  if (node.type === 'Alternative') return node.elements.reduce((product, each) => product * ways(each, length), 1);
  if ('alternatives' in node) return node.alternatives.reduce((sum, each) => sum + ways(each, length), 0);
  if (node.type === 'Backreference') return length;
  if (node.type !== 'Quantifier') return 1;
  const most = Math.max(node.min, Math.min(node.max, length));
  return (most - node.min + 1) * ways(node.element, length) ** most;
}
