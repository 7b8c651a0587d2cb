import { showValue } from '../core/errors.js';
import { globPattern } from '../core/glob.js';
import { isRecord } from '../core/json/value.js';

/** Which tools an agent has. Each list holds tool names, or patterns of them. */
export interface ToolScope {
  /** With this list, only the tools in it are visible. */
  allow?: readonly (string | RegExp)[];
  /** These tools are hidden, allowed or not. In a name here, `*` stands for any text. */
  deny?: readonly (string | RegExp)[];
}

/** A scope that is misspelt, or is a promise of one, would hide nothing. */
export function checkScope(scope: ToolScope): ToolScope {
  if (!isRecord(scope) || 'then' in scope) {
    throw new TypeError(`A scope is an object with "allow" and "deny", given at once. This is ${showValue(scope)}.`);
  }
  const isEntry = (entry: unknown): boolean => typeof entry === 'string' || entry instanceof RegExp;
  for (const [key, names] of Object.entries(scope)) {
    if (
      (key !== 'allow' && key !== 'deny') ||
      (names !== undefined && !(Array.isArray(names) && names.every(isEntry)))
    ) {
      throw new TypeError(`A scope has "allow" and "deny", each a list of tool names. Check ${JSON.stringify(key)}.`);
    }
  }
  return scope;
}

export function scopeAdmits({ allow, deny = [] }: ToolScope, name: string): boolean {
  // Not `test`, which a pattern with the g flag answers differently each time.
  const matches = (entry: string | RegExp): boolean =>
    typeof entry === 'string' ? entry === name : name.search(entry) >= 0;
  // Not in `allow`: a server chooses its tools' names, and one with a `*` would then admit others.
  const hides = (entry: string | RegExp): boolean =>
    matches(typeof entry === 'string' && entry.includes('*') ? globPattern(entry) : entry);
  return !deny.some(hides) && (allow?.some(matches) ?? true);
}

/** Equal for scopes that are written alike. */
export function scopeKey(scopes: readonly ToolScope[]): string {
  return JSON.stringify(scopes, (_, part) => (part instanceof RegExp ? [part.source, part.flags] : part));
}
