import { nearest } from '../../src/core/nearest.js';
import { isIdentifier } from '../../src/core/text.js';

const MOST_LISTED = 10;

export function spell(space: string, name: string): string {
  return isIdentifier(name) ? `${space}.${name}` : `${space}[${JSON.stringify(name)}]`;
}

export function missingFunction(space: string, name: string, known: string[]): string {
  const list = (names: string[]): string => names.map((other) => spell(space, other)).join(', ');
  const alike = known.filter((other) => other.toLowerCase().includes(name.toLowerCase()));
  const near = [...new Set([nearest(name, known) ?? [], alike].flat())].slice(0, 3);
  const all = `Available: ${list(known.slice(0, MOST_LISTED)) || 'none'}${known.length > MOST_LISTED ? ', ...' : '.'}`;
  return `${spell(space, name)} does not exist. ${near.length > 0 ? `Did you mean ${list(near)}?` : all}`;
}
