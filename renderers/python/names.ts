import { isIdentifier, PYTHON_KEYWORDS } from '../kit/index.js';

/** Whether Python can write the name bare in a class. There, `__name` would be renamed. */
export function isPlainName(name: string): boolean {
  const mangled = name.startsWith('__') && !name.endsWith('__');
  return isIdentifier(name) && !PYTHON_KEYWORDS.has(name) && !mangled && name !== '__debug__';
}

/** A method named `__init__` or `__class__` would mean something else to a type checker. */
export function isMethodName(name: string): boolean {
  return isPlainName(name) && !name.startsWith('__');
}

/** Attribute names for the tools that have none. An exact name wins, and a shared alias is dropped. */
export function aliases(toolNames: readonly string[]): Map<string, string> {
  const exact = new Set(toolNames);
  const claims = new Map<string, string[]>();
  for (const name of toolNames.filter((candidate) => !isMethodName(candidate))) {
    const alias = PYTHON_KEYWORDS.has(name) ? `${name}_` : name.replace(/\W/g, '_').replace(/^\d/, '_$&');
    if (isMethodName(alias) && /[^_]/.test(alias) && !exact.has(alias))
      claims.set(alias, [...(claims.get(alias) ?? []), name]);
  }
  return new Map([...claims].flatMap(([alias, names]) => (names.length === 1 ? [[alias, names[0] as string]] : [])));
}
